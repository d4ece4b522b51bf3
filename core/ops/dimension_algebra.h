#pragma once

#include "ops/polynomial.h"

// The parts of canonical(), which call one another.
namespace hone::algebra {

Polynomial polynomialOf(const Expr& expr);  // Of an i64 expression.
Polynomial floorQuotient(const Polynomial& dividend, const Polynomial& divisor);
Polynomial truncatedQuotient(const Polynomial& dividend, const Polynomial& divisor);

// False where it is negative for some values of its symbols, and also where no proof is found.
bool isNonNegative(const Polynomial& value);

// A float expression rounded toward zero, if exact arithmetic on integers gives the same.
std::optional<Polynomial> truncatedFloat(const Expr& expr);

}  // namespace hone::algebra
