#pragma once

#include "expr/bounds.h"

namespace hone {

// An equal expression with its index arithmetic in canonical form, and the comparisons that `bounds` decide
// folded away. Arithmetic on data is left as written, so no result changes by a bit. Sizes that are made
// of symbols can be compared with == afterwards: `(b * s * 6) // (s * 2)` and `b + 2 * b` both give `b * 3`.
Expr simplify(const Expr& expr, const VariableBounds& bounds = {});

}  // namespace hone
