#pragma once

#include <string>
#include <utility>
#include <vector>

#include "expr/bounds.h"

namespace hone {

struct Term {
  Expr atom;  // A variable, or something that is not linear, such as `x // 4`.
  int64_t coefficient = 0;
};

// The normal form of indices and dimensions: an i64 expression as a sum of terms and a constant. No atom
// repeats and no coefficient is zero.
struct Linear {
  std::vector<Term> terms;
  int64_t constant = 0;

  // These throw UserError where a number overflows.
  Linear& add(const Term& term);
  Linear& add(const Linear& other, int64_t scale = 1);
  int64_t commonFactor() const;  // Of the coefficients; 0 if there are none.
  bool isZero() const { return terms.empty() && constant == 0; }
  // The coefficient of the variable, if it occurs in no other atom.
  std::optional<int64_t> strideOf(const std::string& variable) const;
};

inline Linear operator+(Linear a, const Linear& b) { return std::move(a.add(b)); }
inline Linear operator-(Linear a, const Linear& b) { return std::move(a.add(b, -1)); }
inline Linear operator+(Linear a, int64_t b) { return std::move(a.add({.constant = b})); }
inline Linear operator-(Linear a, int64_t b) { return std::move(a.add({.constant = b}, -1)); }
inline Linear operator*(const Linear& a, int64_t b) { return std::move(Linear().add(a, b)); }
inline Linear operator-(const Linear& a) { return a * -1; }
// Divides the coefficients, which must be multiples of `factor`, and rounds the constant down.
Linear withoutFactor(Linear linear, int64_t factor);

// Simplifies as it goes, so `(x * 8 + y) // 8` is `x` where `bounds` keep y in 0..7. A divisor with symbols
// in it is taken not to be 0, since it is the extent of something that has elements.
Linear linearize(const Expr& expr, const VariableBounds& bounds = {});

// The same for one operation on operands that are in this form already.
Linear linearizeBinary(Op op, Linear a, Linear b, const VariableBounds& bounds);
// Reads back what toExpr gave, and leaves its atoms as they are.
Linear termsOf(const Expr& normal);

// Terms of outer variables come first and the constant last, so that what is invariant in a loop is a
// subtree.
Expr toExpr(Linear linear, const VariableBounds& bounds);

Interval boundsOf(const Linear& linear, const VariableBounds& bounds);
int depthOf(const Expr& expr, const VariableBounds& bounds);  // That of its innermost variable.

}  // namespace hone
