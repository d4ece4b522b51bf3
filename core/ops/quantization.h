#pragma once

#include "ops/operator.h"

namespace hone {

// One term of IntegerConv or IntegerMatMul, which sum u8 data times i8 or i16 weights as they are. With the
// attribute "weight_limit" the weights are clamped to that, so that a kernel itself shows what they fit in.
Expr integerTerm(const Call& call, const Expr& data, const Expr& weight);

}  // namespace hone
