#pragma once

#include "expr/linear.h"

namespace hone {

// Compares `difference` with 0 by Lt, Le or Eq. Unless the bounds decide that, it gives `sum < limit`,
// `limit <= sum` or `sum == value`, with no common factor left in the sum. Sizes are spelled as sizes.h says.
Expr compareWithZero(Op op, Linear difference, const VariableBounds& bounds);

}  // namespace hone
