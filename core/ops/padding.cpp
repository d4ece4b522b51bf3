#include "ops/padding.h"

namespace hone {

Operand addPadding(StageBuilder& stages, const Operand& input, const std::vector<Axis>& axes,
                   const Shape& before, const Expr& fill) {
  Expr inside = boolean(!hasNoElements(input.type.shape));
  std::vector<Expr> indices;
  for (size_t d = 0; d < axes.size(); ++d) {
    const Expr index = axes[d].index();
    const Expr end = canonical(before[d] + input.type.shape[d]);
    if (!isProvable(lessEqual(before[d], 0))) {
      inside = both(inside, lessEqual(before[d], index));
    }
    if (!isProvable(lessEqual(axes[d].extent, end))) {
      inside = both(inside, less(index, end));
    }
    indices.push_back(index - before[d]);
  }
  return stages.add("pad", axes, select(inside, input(indices), fill));
}

}  // namespace hone
