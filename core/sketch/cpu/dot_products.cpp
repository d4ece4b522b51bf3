#include <algorithm>

#include "expr/traverse.h"
#include "schedule/algorithms/tensorize.h"
#include "schedule/steps/inline.h"
#include "schedule/steps/narrow.h"
#include "schedule/steps/tensorize.h"
#include "sketch/rules.h"
#include "target/dot_instructions.h"

namespace hone {
namespace {

std::optional<Step> tensorizingStep(const IntegerProduct& product, const Target& target) {
  const Stage& stage = *product.stage;
  const Axis& last = stage.reduceAxes.back();
  // A window's taps are neighbours only by chance, and would leave the vectors' lanes scattered.
  const bool hasDepth = std::ranges::any_of(product.data->args, [&](const Expr& index) {
    return usesVariable(index, last.name) && (index == last.index() || &index == &product.data->args.back());
  });
  for (const std::string& axis : {hasDepth && last.extent != 1 ? last.name : "", std::string()}) {
    for (const Op dot : dotsOf(target)) {
      if (obstacleTo(product, dot, axis).empty()) {
        return TensorizeStep{stage.name, dot, axis};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

void tensorizeProducts(ScheduleState& state, const Target& target, Schedule& steps) {
  for (const Stage& stage : std::vector(state.kernel().stages)) {
    const auto product = stage.reduceAxes.empty() ? std::nullopt : matchIntegerProduct(state.kernel(), stage);
    if (const std::optional<Step> step = product ? tensorizingStep(*product, target) : std::nullopt) {
      state.apply(steps.steps.emplace_back(*step));
      if (const Stage* corrected = state.kernel().findStage(stage.name + "_corrected");
          corrected != nullptr && corrected != &state.kernel().output()) {
        state.apply(steps.steps.emplace_back(InlineStep{corrected->name}));
      }
    }
  }
}

std::optional<Op> narrowingDot(const Kernel& kernel, const Stage& stage, const Target& target) {
  if (stage.precision != Precision::Float32 && multipliesWeights(kernel, stage)) {
    for (const Op dot : dotsOf(target)) {
      if (obstacleToNarrowing(kernel, stage, dot).empty()) {
        return dot;
      }
    }
  }
  return std::nullopt;
}

void narrowSum(ScheduleState& state, const std::string& stage, Op dot, Schedule& steps) {
  const std::string scaled = state.kernel().freshName(stage + "_scaled");
  state.apply(steps.steps.emplace_back(NarrowStep{stage, dot}));
  if (state.kernel().findStage(scaled) != nullptr && scaled != state.kernel().output().name) {
    state.apply(steps.steps.emplace_back(InlineStep{scaled}));
  }
}

void narrowProducts(ScheduleState& state, const Target& target, Schedule& steps) {
  for (const Stage& stage : std::vector(state.kernel().stages)) {
    if (const std::optional<Op> dot = narrowingDot(state.kernel(), stage, target)) {
      narrowSum(state, stage.name, *dot, steps);
    }
  }
}

}  // namespace hone
