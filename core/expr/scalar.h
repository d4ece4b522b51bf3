#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "expr/op.h"
#include "expr/type.h"

namespace hone {

// One value of any DType: floats use `real`, integers and bool use `integer`, which holds a u64's bits.
struct Scalar {
  int64_t integer = 0;
  double real = 0;
};

// The one definition of every operation, shared by constant folding, the reference evaluator and the
// interpreter; generated code is tested against it. `type` is the operands' type.
Scalar applyOp(Op op, DType type, Scalar a, Scalar b = {});
DType resultTypeOf(Op op, DType type);
// Floats go to integers toward zero, saturating, with NaN as 0; integers wrap; non-zero is true.
Scalar convert(Scalar value, DType from, DType to);

Scalar lowestOf(DType type);  // -infinity for floats.
Scalar highestOf(DType type);

Scalar readScalar(const std::byte* data, DType type, int64_t index);
void writeScalar(std::byte* data, DType type, int64_t index, Scalar value);

}  // namespace hone
