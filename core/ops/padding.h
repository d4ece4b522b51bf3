#pragma once

#include "ops/stage_builder.h"

namespace hone {

// A stage named "pad" over `axes`, which holds `input` from the offsets `before` on, and `fill` around it.
Operand addPadding(StageBuilder& stages, const Operand& input, const std::vector<Axis>& axes,
                   const Shape& before, const Expr& fill);

inline Expr clampIndex(const Expr& index, const Expr& extent) { return min(max(index, 0), extent - 1); }

}  // namespace hone
