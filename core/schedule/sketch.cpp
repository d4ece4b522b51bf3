#include "schedule/sketch.h"

#include <algorithm>

#include "schedule/sketches/rules.h"

namespace hone {
namespace {

// An algorithm estimated this much slower than the best is not worth a trial.
constexpr double kHopelessRatio = 1.6;

struct Candidate {
  Sketch sketch;
  double cycles = 0;
};

// A sketch of the stages as they are in `state`, around `winograd` if it is given.
Candidate candidateFor(std::string name, const ScheduleState& state, Schedule prefix,
                       const std::optional<WinogradRule>& winograd, const Target& target) {
  const Kernel& kernel = state.kernel();
  std::set<std::string> covered = compileTimeTensors(kernel);
  std::vector<SketchWriter::Rule> rules;
  double cycles = 0;
  const auto addRule = [&](const auto& rule) {
    covered.merge(rule.stagesCovered());
    cycles += rule.estimatedCycles();
    rules.emplace_back([rule](SketchWriter& writer) { rule.write(writer); });
  };
  if (winograd) {
    addRule(*winograd);
  }
  for (auto stage = kernel.stages.rbegin(); stage != kernel.stages.rend(); ++stage) {
    if (stage->isReduction() && !covered.contains(stage->name)) {
      addRule(ReductionRule(kernel, *stage, !covered.contains(kernel.output().name), target));
    }
  }
  for (const Stage& stage : kernel.stages) {
    if (!covered.contains(stage.name)) {
      rules.emplace_back([stage, target](SketchWriter& writer) { scheduleWhole(writer, stage, target); });
    }
  }
  const auto writeAll = [rules](SketchWriter& writer) {
    std::ranges::for_each(rules, [&](const SketchWriter::Rule& rule) { rule(writer); });
  };
  return {SketchWriter::sketchOf(std::move(name), std::move(prefix), writeAll), cycles};
}

Candidate winogradCandidate(ScheduleState state, Schedule prefix, const WinogradCandidate& convolution,
                            int tileSize, const Target& target) {
  const auto add = [&](const Step& step) {
    prefix.steps.push_back(step);
    state.apply(step);
  };
  const WinogradStages names = winogradStageNames(state.kernel(), convolution);
  add({"algorithm", {convolution.stage, "winograd", std::to_string(tileSize)}});
  // The transform reads each element about twice, so plain padding is cheaper done there than stored.
  if (const Stage* data = state.kernel().findStage(convolution.data);
      data != nullptr && onlyMovesData(*data)) {
    add({"inline", {convolution.data}});
  }
  return candidateFor(fmt::format("winograd{}", tileSize), state, prefix,
                      WinogradRule(state.kernel(), names, target), target);
}

}  // namespace

std::vector<Sketch> deriveSketches(const Kernel& kernel, const Target& target) {
  ScheduleState state(kernel);
  const Schedule inlining = inlineCheapStages(state);
  std::vector<Candidate> candidates{candidateFor("direct", state, inlining, std::nullopt, target)};
  for (const Stage& stage : state.kernel().stages) {
    if (const auto convolution = matchWinograd(state.kernel(), stage)) {
      for (int tileSize : {2, 4}) {
        candidates.push_back(winogradCandidate(state, inlining, *convolution, tileSize, target));
      }
    }
  }
  std::ranges::sort(candidates, {}, [](const Candidate& c) { return std::tie(c.cycles, c.sketch.name); });
  std::vector<Sketch> sketches;
  for (const Candidate& candidate : candidates) {
    if (candidate.cycles <= kHopelessRatio * candidates[0].cycles) {
      sketches.push_back(candidate.sketch);
    }
  }
  return sketches;
}

Schedule defaultSchedule(const Kernel& kernel, const Target& target) {
  const Sketch sketch = deriveSketches(kernel, target).front();
  return sketch.instantiate(sketch.guess);
}

}  // namespace hone
