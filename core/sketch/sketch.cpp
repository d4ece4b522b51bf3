#include "sketch/sketch.h"

#include <algorithm>

#include "kernel/chain.h"
#include "schedule/algorithms/winograd_tiles.h"
#include "schedule/gpu/obstacle.h"
#include "schedule/steps/algorithm.h"
#include "sketch/cpu/reduction.h"
#include "sketch/cpu/rfactor.h"
#include "sketch/cpu/row_blocks.h"
#include "sketch/cpu/winograd.h"
#include "sketch/gpu/sketches.h"
#include "target/dot_instructions.h"

namespace hone {
namespace {

// Merged rows each need an address of their own, which the estimate does not count.
constexpr double kCostOfMerging = 1.03;

// What keeping a wide tensor in cache saves, which the estimate does not count either.
constexpr double kGainOfSliding = 0.9;

constexpr int kMostPointsByDefault = 36;  // Of a Winograd tile.

// Which sketches may give the default schedule: the first kind that there is.
enum class Standing : uint8_t { Preferred, Estimated, OnlyIfMeasured };

struct Candidate {
  Sketch sketch;
  Standing standing = Standing::Estimated;
};

// One way through the rules: the steps that rewrite the kernel, and then a rule for each of its stages.
class Derivation {
 public:
  Derivation(const Kernel& kernel, const Target& target, const Schedule& packedLike)
      : state_(kernel), target_(target), packedLike_(packedLike), prefix_(inlineCheapStages(state_)) {
    widenWeightsInLoops(state_, target, packedLike, prefix_);
    storeSingleRowsDensely(state_, prefix_);
    tensorizeProducts(state_, target, prefix_);
  }

  const Kernel& kernel() const { return state_.kernel(); }
  const Schedule& packedLike() const { return packedLike_; }

  Derivation after(const std::vector<Step>& steps) const {
    Derivation next = *this;
    for (const Step& step : steps) {
      next.state_.apply(step);
      next.prefix_.steps.push_back(step);
    }
    return next;
  }

  const ScheduleState& state() const { return state_; }

  // It comes after the steps that fuse axes or change the algorithm, since those decide what a row is.
  Derivation narrowed() const {
    Derivation next = *this;
    narrowProducts(next.state_, target_, next.prefix_);
    return next;
  }

  // Narrows these sums to 16-bit integers, and rounds what their rows share before anything else.
  void narrowWhole(const Words& sums) {
    std::ranges::for_each(sums,
                          [&](const std::string& sum) { narrowSum(state_, sum, Op::DotShorts, prefix_); });
    for (const std::string& sum : sums) {
      const RoundingRule rounding = RoundingRule::of(state_, sum, target_).value();
      covered_.merge(rounding.stagesCovered());
      rules_.emplace_back([rounding](SketchWriter& writer) { rounding.write(writer, std::nullopt); });
    }
  }

  // Itself, and then itself narrowed, if that differs. In a small product, rounding costs more than it saves.
  std::vector<Derivation> inEachPrecision() const {
    Derivation narrow = narrowed();
    return narrow.prefix_ == prefix_ ? std::vector{*this} : std::vector{*this, std::move(narrow)};
  }

  // The same, and then the last of those on the target's matrix tiles, if it may have any use for them.
  std::vector<Derivation> onEachUnit() const {
    std::vector<Derivation> all = inEachPrecision();
    if (hasMatrixTiles(target_) && std::ranges::any_of(all.back().kernel().stages, [](const Stage& stage) {
          return takesTiles(stage.body->op);
        })) {
      all.emplace_back(Derivation(all.back())).wantsTiles_ = true;
    }
    return all;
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
        ReductionRule rule(kernel(), *stage, covered_, target_, packedLike_);
        if (auto rounding = RoundingRule::of(state_, stage->name, target_);
            rounding && !covered_.contains(rounding->words())) {
          rule.takeRounding(kernel(), *std::move(rounding));
        }
        if (wantsTiles_ && rule.takeMatrixTiles()) {
          name += name.ends_with("_tiles") ? "" : "_tiles";
          standing = Standing::OnlyIfMeasured;
        }
        std::ranges::copy(rule.mergingSteps(), std::back_inserter(mergingSteps_));
        add(std::move(rule));
      }
    }
    addToEach([](const Stage&) { return true; }, scheduleWhole);
    const auto writeAll = [rules = rules_](SketchWriter& writer) {
      std::ranges::for_each(rules, [&](const SketchWriter::Rule& rule) { rule(writer); });
    };
    name += state_.narrowing().isEmpty() ? "" : "_narrow";
    Sketch sketch = SketchWriter::sketchOf(std::move(name), prefix_, writeAll);
    sketch.cycles = cycles_;
    return {std::move(sketch), standing};
  }

  // Schedules its one reduction a row at a time; see ReductionRule::writeByRows.
  Derivation& addByRows(std::optional<Stage> above, bool isLast) {
    const ReductionRule rule(kernel(), *std::ranges::find_if(kernel().stages, &Stage::isReduction), {},
                             target_, packedLike_, true);
    covered_.merge(rule.stagesCovered());
    cycles_ += rule.estimatedCycles();
    rules_.emplace_back([=, last = kernel().output()](SketchWriter& writer) {
      rule.writeByRows(writer, above ? &*above : nullptr);
      if (isLast) {
        writer.parallel(last.name, {last.axes[0].name, last.axes[1].name});
      }
    });
    return *this;
  }

  // Puts a finished derivation of earlier stages before this one's.
  Derivation& follow(const Derivation& earlier) {
    prefix_.steps.insert(prefix_.steps.begin(), earlier.prefix_.steps.begin(), earlier.prefix_.steps.end());
    rules_.insert(rules_.begin(), earlier.rules_.begin(), earlier.rules_.end());
    cycles_ += earlier.cycles_;
    return *this;
  }

  // Whether every stage that is computed at run time has a rule.
  bool isCovered() const {
    const std::set<std::string> precomputed = compileTimeTensors(kernel());
    return std::ranges::all_of(kernel().stages, [&](const Stage& stage) {
      return covered_.contains(stage.name) || precomputed.contains(stage.name);
    });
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
  Schedule packedLike_;
  Schedule prefix_;
  std::set<std::string> covered_;
  std::vector<SketchWriter::Rule> rules_;
  std::vector<Step> mergingSteps_;
  double cycles_ = 0;
  bool wantsTiles_ = false;
};

void addWinograd(const Derivation& start, const WinogradCandidate& convolution, const Target& target,
                 SketchSet keeps, std::vector<Candidate>& candidates) {
  const WinogradStages names = winogradStageNames(start.kernel(), convolution);
  const int64_t channels = fixedExtent(start.kernel().findStage(convolution.stage)->reduceAxes.back().extent);
  for (int size : {2, 4, 6}) {
    const WinogradUse use{start.kernel(), convolution, size};
    const WinogradTiles tiles(use);
    // A vector that spanned two pieces would be gathered. With tiles that do not suit real data, the guard
    // would compute many twice, and no trial would show it.
    if ((tiles.pieces() > 1 && channels % floatLanes(target) != 0) ||
        (keeps == SketchSet::Promising && !tiles.suitsRealData(Precision::Float32))) {
      continue;
    }
    // The largest tiles cost accuracy, and long builds, so they must be both estimated and measured fastest.
    const bool isLarge = size == 6 || tiles.points() > kMostPointsByDefault;
    for (Derivation& rewritten : start.after({AlgorithmStep{convolution.stage, size}}).inEachPrecision()) {
      if (!rewritten.state().narrowing().isEmpty() && !tiles.suitsRealData(Precision::Int16)) {
        continue;
      }
      candidates.push_back(rewritten.add(WinogradRule(rewritten.state(), names, target, start.packedLike()))
                               .finish(fmt::format("winograd{}", size),
                                       isLarge ? Standing::OnlyIfMeasured : Standing::Estimated));
    }
  }
}

// The links a row at a time, with a window sliding over each; or else one after another, each of them whole.
std::optional<Candidate> chainOf(const std::vector<Kernel>& links, const Target& target,
                                 const Schedule& packedLike, bool slides) {
  std::optional<Derivation> earlier;
  std::optional<Candidate> whole;
  for (const Kernel& link : links) {
    Derivation next(link, target, packedLike);
    next = slides ? next : next.narrowed();
    const auto above = earlier ? std::optional(earlier->kernel().output()) : std::nullopt;
    if (slides && !next.addByRows(above, &link == &links.back()).isCovered()) {
      return std::nullopt;
    }
    whole = (earlier ? next.follow(*earlier) : next).finish(slides ? "sliding" : "links");
    earlier = std::move(next);
  }
  return whole;
}

std::vector<Candidate> directCandidates(const Kernel& kernel, const Derivation& start, const Target& target,
                                        bool mergesRows) {
  if (const std::vector<Kernel> links = linksOf(kernel); !links.empty()) {
    std::vector<Candidate> candidates{chainOf(links, target, start.packedLike(), false).value()};
    if (std::optional<Candidate> sliding = chainOf(links, target, start.packedLike(), true)) {
      sliding->sketch.cycles *= kGainOfSliding;
      candidates.push_back(*std::move(sliding));
    }
    return candidates;
  }
  std::vector<Candidate> candidates;
  std::vector<Derivation> direct = start.onEachUnit();
  std::ranges::for_each(direct, [&](Derivation& each) { candidates.push_back(each.finish("direct")); });
  if (direct[0].mergingSteps().empty()) {
    return candidates;
  }
  for (Derivation& merged : start.after(direct[0].mergingSteps()).onEachUnit()) {
    candidates.push_back(merged.finish("merged", mergesRows ? Standing::Preferred : Standing::Estimated));
    candidates.back().sketch.cycles *= kCostOfMerging;
  }
  return candidates;
}

}  // namespace

std::vector<Sketch> deriveSketches(const Kernel& kernel, const Target& target, const SketchWishes& wishes) {
  const SketchSet keeps = wishes.keeps;
  if (target.hasGpu() && gpuObstacleOf(kernel) == GpuObstacle::None) {
    return deriveGpuSketches(kernel, target.gpu, keeps);
  }
  const Derivation start(kernel, target, wishes.packedLike != nullptr ? *wishes.packedLike : Schedule());
  if (const auto rule = RowBlocksRule::match(start.kernel(), target)) {
    // The others would store all that passes between its products.
    Derivation rewritten = start.after(rule->skippingSteps(start.kernel()));
    rewritten.narrowWhole(rule->productsToNarrow(rewritten.state()));
    return {
        rewritten.add(RowBlocksRule::match(rewritten.kernel(), target).value()).finish("row_blocks").sketch};
  }
  std::vector<Candidate> candidates = directCandidates(kernel, start, target, wishes.mergesRows);
  for (const Stage& stage : start.kernel().stages) {
    if (const auto convolution = matchWinograd(start.kernel(), stage)) {
      addWinograd(start, *convolution, target, keeps, candidates);
    }
  }
  // One that found no use for tiles is the one before it again.
  const auto repeated = std::ranges::unique(candidates, {}, [](const Candidate& c) { return c.sketch.name; });
  candidates.erase(repeated.begin(), repeated.end());
  const auto rank = [](const Candidate& c) { return std::tie(c.standing, c.sketch.cycles, c.sketch.name); };
  const double bestCycles = std::ranges::min_element(candidates, {}, rank)->sketch.cycles;
  std::erase_if(candidates, [&](const Candidate& c) {
    return keeps == SketchSet::Promising &&
           c.sketch.cycles > (c.standing == Standing::OnlyIfMeasured ? 1 : kHopelessRatio) * bestCycles;
  });

  const RfactorRule rule(start.kernel(), target);
  const auto blocksOf = [&](bool takesProducts) {
    return blockingSteps(start.kernel(), target, rule.stagesCovered(), takesProducts);
  };
  const std::vector<Step> blocks = blocksOf(false);
  if (rule.applies()) {
    candidates.push_back(start.after(blocks).add(rule).finish(
        "rfactor", rule.isPreferred() || !blocks.empty() ? Standing::Preferred : Standing::OnlyIfMeasured));
  } else if (const std::vector<Step> all = blocksOf(true); !all.empty()) {
    candidates.push_back(start.after(all).finish(
        "rfactor_blocks", all.size() == blocks.size() ? Standing::Preferred : Standing::OnlyIfMeasured));
  }
  std::ranges::sort(candidates, {}, rank);
  std::vector<Sketch> sketches(candidates.size());
  std::ranges::transform(candidates, sketches.begin(), [](Candidate& c) { return std::move(c.sketch); });
  return sketches;
}

Schedule defaultSchedule(const Kernel& kernel, const Target& target) {
  return deriveSketches(kernel, target).front().guessed();
}

}  // namespace hone
