#include <algorithm>

#include "kernel/conversion.h"
#include "schedule/steps/inline.h"
#include "sketch/rules.h"

namespace hone {
namespace {

// These convert on other units than those that multiply, and a tall tile leaves those units little to do.
bool widensForFree(const Target& target) {
  return target.cpu.starts_with("znver") && target.vectorRegisters > 16;
}

}  // namespace

bool widensWeights(const Kernel& kernel, const Stage& stage) {
  const Expr& body = stage.body;
  const Parameter* weights = body->op == Op::Cast ? kernel.findParameter(body[0]->name) : nullptr;
  return weights != nullptr && weights->isWeight && isHalfFloat(weights->type.dtype) &&
         stage.name != kernel.output().name;
}

void widenWeightsInLoops(ScheduleState& state, const Target& target, const Schedule& packedLike,
                         Schedule& steps) {
  for (const Stage& stage : std::vector(state.kernel().stages)) {
    const auto isNarrowed = [&](const Stage* reader) {
      return narrowingDot(state.kernel(), *reader, target).has_value();
    };
    if (!widensWeights(state.kernel(), stage) ||
        std::ranges::any_of(state.kernel().readersOf(stage.name), isNarrowed)) {
      continue;
    }
    double uses = 0;
    std::ranges::for_each(state.kernel().readersOf(stage.name),
                          [&](const Stage* reader) { uses += pointCount(reader->allAxes()); });
    const Step inlining = InlineStep{stage.name};
    const bool isAllowed = packedLike.steps.empty() || std::ranges::count(packedLike.steps, inlining) != 0;
    if (isAllowed && (widensForFree(target) || uses <= kRowsThatWaitOnWeights * pointCount(stage.axes))) {
      state.apply(steps.steps.emplace_back(inlining));
    }
  }
}

}  // namespace hone
