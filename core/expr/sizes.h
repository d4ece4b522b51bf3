#pragma once

#include "expr/linear.h"

// The part of the normal form that is only for sizes, which are sums that hold no variable but symbols. No
// loop changes them, so they are spelled for people to read, and so that equal ones compare equal.
namespace hone {

bool isSize(const Linear& linear);  // A constant is one.
// Orders two ways to write one size: constants first, then the shorter.
bool isSimpler(const Expr& a, const Expr& b);

// An atom `a // k`, for a constant k, whose coefficient is 1. Null if there is none.
Expr quotientIn(const Linear& size);

Expr sizeToExpr(Linear size);  // What adds comes before what subtracts, and higher degrees first.

// The Min or Max of two, where neither always wins. It takes in the operands of a like one inside them.
Linear extremeOfSizes(Op op, const Linear& a, const Linear& b, const VariableBounds& bounds);

// These give `a == b` and `a <= b`, with no term that subtracts, for a size that may have either sign.
Expr sizeIsZero(const Linear& size, const VariableBounds& bounds);
Expr sizeIsNotNegative(const Linear& size);

}  // namespace hone
