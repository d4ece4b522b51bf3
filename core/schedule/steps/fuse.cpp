#include "schedule/steps/fuse.h"

#include <algorithm>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "schedule/steps/edits.h"
#include "support/error.h"

namespace hone {

Touched FuseStep::apply(ScheduleState& state) const {
  const Stage& old = state.stage(stage);
  const size_t first = positionOfAxis(old, outerAxis);
  if (positionOfAxis(old, innerAxis) != first + 1 || first + 1 == old.axes.size()) {
    throw UserError("the second axis must follow the first, and both or neither be reduced");
  }
  if (old.scatter) {
    throw UserError("the axes of Winograd's output cannot be fused");
  }
  requirePlainLoops(state, old);
  Kernel kernel = state.kernel();
  Stage& changed = *std::ranges::find(kernel.stages, old.name, &Stage::name);
  const bool isSpatial = first < changed.axes.size();
  std::vector<Axis>& axes = isSpatial ? changed.axes : changed.reduceAxes;
  const auto position = static_cast<ptrdiff_t>(isSpatial ? first : first - changed.axes.size());
  const Axis outer = axes[position];
  const Axis inner = axes[position + 1];
  const Axis fused{freshAxisName(changed, outer.name + "_" + inner.name),
                   simplify(outer.extent * inner.extent)};
  *axes.erase(axes.begin() + position) = fused;
  changed.body = substitute(changed.body, {{outer.name, floorDiv(fused.index(), inner.extent)},
                                           {inner.name, floorMod(fused.index(), inner.extent)}});
  for (Stage& reader : kernel.stages) {
    reader.body = replaceLoads(reader.body, old.name, [&](const Expr& node) {
      if (!isSpatial) {
        return node;
      }
      std::vector<Expr> indices = node->args;
      *indices.erase(indices.begin() + position) = node[first] * inner.extent + node[first + 1];
      return old(std::move(indices));
    });
  }
  state.replaceKernel(std::move(kernel));
  return {.subject = stage, .loops = {outerAxis, innerAxis, fused.name}};
}

}  // namespace hone
