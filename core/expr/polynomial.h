#pragma once

#include <optional>
#include <vector>

#include "expr/linear.h"
#include "support/error.h"

// Products with symbols in them are multiplied out, so an atom of a Linear may be a product of other atoms.
namespace hone {

class IndexOverflow : public UserError {
 public:
  IndexOverflow() : UserError("arithmetic on dimensions overflows") {}
};

// Throws IndexOverflow unless the value and its negation fit in an i64.
inline int64_t narrowed(__int128 value) {
  if (value > INT64_MAX || value < -INT64_MAX) {
    throw IndexOverflow();
  }
  return static_cast<int64_t>(value);
}

bool hasSymbols(const Linear& linear);
bool isMadeOfSymbols(const Expr& expr);  // It has no other variable, and no load.

// The order of a product's factors. Symbols go by name, so that renaming them seldom reorders them.
bool precedes(const Expr& a, const Expr& b);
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
