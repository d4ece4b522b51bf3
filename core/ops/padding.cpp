#include "ops/padding.h"

namespace hone {

Operand addPadding(StageBuilder& stages, const Operand& input, const std::vector<Axis>& axes,
                   const Integers& before, const Expr& fill) {
  Expr inside = boolean(input.type.elementCount() > 0);
  std::vector<Expr> indices;
  for (size_t d = 0; d < axes.size(); ++d) {
    const Expr index = axes[d].index();
    const int64_t end = before[d] + input.extent(d);
    if (before[d] > 0) {
      inside = both(inside, lessEqual(before[d], index));
    }
    if (end < fixedExtent(axes[d].extent)) {
      inside = both(inside, less(index, end));
    }
    indices.push_back(index - before[d]);
  }
  return stages.add("pad", axes, select(inside, input(indices), fill));
}

}  // namespace hone
