#pragma once

#include <algorithm>

#include "expr/traverse.h"
#include "schedule/steps/edits.h"
#include "support/require.h"

namespace hone {

// Stores a stage with its axes in another order, so that a reader's vectors can run along any of them.
struct ReorderStorageStep {
  static constexpr StepKind kKind{.verb = "reorder_storage", .usage = "STAGE AXIS..."};

  std::string stage;
  Words axes;  // Outermost first.

  static ReorderStorageStep read(OperandReader& in) { return {in.word(), in.rest()}; }
  Words operands() const { return Words{stage} + axes; }

  Touched apply(ScheduleState& state) const {
    const Stage& old = state.stage(stage);
    require(&old != &state.kernel().output(), "the layout of the kernel's output is fixed");
    require(!state.winograd(),
            "Winograd's guard relies on the stages' layouts, so this cannot follow 'algorithm'");
    requirePlainLoops(state, old);
    Words names(old.axes.size());
    std::ranges::transform(old.axes, names.begin(), &Axis::name);
    require(std::ranges::is_permutation(axes, names), "name each axis once, and none of a reduction's");

    const auto reordered = [&]<typename Item>(const std::vector<Item>& items) {
      std::vector<Item> result;
      for (const std::string& axis : axes) {
        result.push_back(items[positionOfAxis(old, axis)]);
      }
      return result;
    };
    Kernel kernel = state.kernel();
    std::ranges::find(kernel.stages, stage, &Stage::name)->axes = reordered(old.axes);
    for (Stage& reader : kernel.stages) {
      reader.body =
          replaceLoads(reader.body, stage, [&](const Expr& node) { return old(reordered(node->args)); });
    }
    state.replaceKernel(std::move(kernel));
    return {.subject = stage, .buffers = {stage}};
  }
};

}  // namespace hone
