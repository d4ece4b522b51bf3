#pragma once

#include <optional>
#include <vector>

#include "expr/linear.h"

// Products with symbols in them are multiplied out, so an atom of a Linear may be a product of other atoms.
namespace hone {

bool hasSymbols(const Linear& linear);
bool isMadeOfSymbols(const Expr& expr);  // It has no other variable, and no load.

std::vector<Expr> factorsOf(const Expr& atom);
Linear multiply(const Linear& a, const Linear& b);

// dividend = quotient * divisor + remainder
struct Division {
  Linear quotient;
  Linear remainder;
};

// Long division by a divisor that is not constant. It says nothing of the remainder's size or sign.
Division divideTerms(const Linear& dividend, const Linear& divisor);

}  // namespace hone
