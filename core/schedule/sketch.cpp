#include "schedule/sketch.h"

#include <algorithm>

#include "schedule/sketches/reduction.h"
#include "schedule/sketches/rfactor.h"
#include "schedule/sketches/winograd.h"

namespace hone {
namespace {

// An algorithm estimated this much slower than the best is not worth a trial.
constexpr double kHopelessRatio = 1.6;

// Merged rows each need an address of their own, which the estimate does not count.
constexpr double kCostOfMerging = 1.03;

// Which sketches may give the default schedule: the first kind that there is.
enum class Standing : uint8_t { Preferred, Estimated, OnlyIfMeasured };

struct Candidate {
  Sketch sketch;
  double cycles = 0;
  Standing standing = Standing::Estimated;
};

// One way through the rules: the steps that rewrite the kernel, and then a rule for each of its stages.
class Derivation {
 public:
  Derivation(const Kernel& kernel, const Target& target)
      : state_(kernel), target_(target), prefix_(inlineCheapStages(state_)) {}

  const Kernel& kernel() const { return state_.kernel(); }

  Derivation after(const std::vector<Step>& steps) const {
    Derivation next = *this;
    for (const Step& step : steps) {
      next.state_.apply(step);
      next.prefix_.steps.push_back(step);
    }
    return next;
  }

  template <typename Rule>
  Derivation& add(Rule rule) {
    covered_.merge(rule.stagesCovered());
    if constexpr (requires { rule.estimatedCycles(); }) {
      cycles_ += rule.estimatedCycles();
    }
    rules_.emplace_back([rule = std::move(rule)](SketchWriter& writer) { rule.write(writer); });
    return *this;
  }

  // Gives each stage that has no rule yet the general one, from the output back.
  Candidate finish(std::string name, Standing standing = Standing::Estimated) {
    covered_.merge(compileTimeTensors(kernel()));
    addToEach(appliesConstantMatrix, scheduleUnrolled);
    for (auto stage = kernel().stages.rbegin(); stage != kernel().stages.rend(); ++stage) {
      if (stage->isReduction() && !covered_.contains(stage->name)) {
        ReductionRule rule(kernel(), *stage, covered_, target_);
        std::ranges::copy(rule.mergingSteps(), std::back_inserter(mergingSteps_));
        add(std::move(rule));
      }
    }
    addToEach([](const Stage&) { return true; }, scheduleWhole);
    const auto writeAll = [rules = rules_](SketchWriter& writer) {
      std::ranges::for_each(rules, [&](const SketchWriter::Rule& rule) { rule(writer); });
    };
    return {SketchWriter::sketchOf(std::move(name), prefix_, writeAll), cycles_, standing};
  }

  const std::vector<Step>& mergingSteps() const { return mergingSteps_; }  // Known once it is finished.

 private:
  void addToEach(bool (*applies)(const Stage&), void (*write)(SketchWriter&, const Stage&, const Target&)) {
    for (const Stage& stage : kernel().stages) {
      if (!covered_.contains(stage.name) && applies(stage)) {
        covered_.insert(stage.name);
        rules_.emplace_back(
            [stage, write, target = target_](SketchWriter& writer) { write(writer, stage, target); });
      }
    }
  }

  ScheduleState state_;
  Target target_;
  Schedule prefix_;
  std::set<std::string> covered_;
  std::vector<SketchWriter::Rule> rules_;
  std::vector<Step> mergingSteps_;
  double cycles_ = 0;
};

void addWinograd(const Derivation& start, const WinogradCandidate& convolution, const Target& target,
                 std::vector<Candidate>& candidates) {
  const WinogradStages names = winogradStageNames(start.kernel(), convolution);
  for (int size : {2, 4, 6}) {
    Derivation rewritten =
        start.after({{"algorithm", {convolution.stage, "winograd", std::to_string(size)}}});
    // The largest tiles cost accuracy, and long builds, so they must be estimated, and then measured,
    // fastest.
    candidates.push_back(rewritten.add(WinogradRule(rewritten.kernel(), names, target))
                             .finish(fmt::format("winograd{}", size),
                                     size == 6 ? Standing::OnlyIfMeasured : Standing::Estimated));
  }
}

}  // namespace

std::vector<Sketch> deriveSketches(const Kernel& kernel, const Target& target) {
  const Derivation start(kernel, target);
  Derivation direct = start;
  std::vector<Candidate> candidates{direct.finish("direct")};
  if (!direct.mergingSteps().empty()) {
    candidates.push_back(start.after(direct.mergingSteps()).finish("merged"));
    candidates.back().cycles *= kCostOfMerging;
  }
  for (const Stage& stage : start.kernel().stages) {
    if (const auto convolution = matchWinograd(start.kernel(), stage)) {
      addWinograd(start, *convolution, target, candidates);
    }
  }
  const auto rank = [](const Candidate& c) { return std::tie(c.standing, c.cycles, c.sketch.name); };
  const double bestCycles = std::ranges::min_element(candidates, {}, rank)->cycles;
  std::erase_if(candidates, [&](const Candidate& c) {
    return c.cycles > (c.standing == Standing::OnlyIfMeasured ? 1 : kHopelessRatio) * bestCycles;
  });

  if (const RfactorRule rule(start.kernel(), target); rule.applies()) {
    candidates.push_back(Derivation(start).add(rule).finish(
        "rfactor", rule.isPreferred() ? Standing::Preferred : Standing::OnlyIfMeasured));
  } else if (const std::vector<Step> steps = blockingSteps(start.kernel(), target); !steps.empty()) {
    candidates.push_back(start.after(steps).finish("rfactor_blocks", Standing::OnlyIfMeasured));
  }
  std::ranges::sort(candidates, {}, rank);
  std::vector<Sketch> sketches(candidates.size());
  std::ranges::transform(candidates, sketches.begin(), [](Candidate& c) { return std::move(c.sketch); });
  return sketches;
}

Schedule defaultSchedule(const Kernel& kernel, const Target& target) {
  const Sketch sketch = deriveSketches(kernel, target).front();
  return sketch.instantiate(sketch.guess);
}

}  // namespace hone
