#pragma once

#include "expr/linear.h"

namespace hone {

// Whether the intervals and facts in `bounds` show that the value is never negative. False means only that a
// short search found no proof. Without symbols or facts, it uses the intervals alone.
bool provesNonNegative(const Linear& value, const VariableBounds& bounds);
bool provesAtMost(const Expr& lesser, const Expr& greater, const VariableBounds& bounds = {});

}  // namespace hone
