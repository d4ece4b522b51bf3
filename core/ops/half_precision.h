#pragma once

#include "ops/operator.h"

namespace hone {

// As `op.define(call)`, except that an operator with a reduction reads float16 operands as float32 and rounds
// only its result: a float16 sum of ones stops growing at 2048.
Operand defineWidened(const Operator& op, const Call& call);

// The type in which values of `type` are worked on.
constexpr DType workingType(DType type) { return type == DType::Float16 ? DType::Float32 : type; }

}  // namespace hone
