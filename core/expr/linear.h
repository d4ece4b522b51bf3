#pragma once

#include <string>
#include <vector>

#include "expr/bounds.h"

namespace hone {

struct Term {
  Expr atom;  // A variable, or something that is not linear, such as `x // 4`.
  int64_t coefficient = 0;
};

// An i64 expression as a sum of terms and a constant. No atom repeats and no coefficient is zero.
struct Linear {
  std::vector<Term> terms;
  int64_t constant = 0;

  Linear& add(const Term& term);
  Linear& add(const Linear& other, int64_t scale = 1);
  // The coefficient of the variable, if it occurs in no other atom.
  std::optional<int64_t> strideOf(const std::string& variable) const;
};

// Simplifies as it goes, so `(x * 8 + y) // 8` is `x` where `bounds` keep y in 0..7. A divisor with symbols
// in it is taken not to be 0, since it is the extent of something that has elements.
Linear linearize(const Expr& expr, const VariableBounds& bounds = {});

// Terms of outer variables come first and the constant last, so that what is invariant in a loop is a
// subtree.
Expr toExpr(Linear linear, const VariableBounds& bounds);

Interval boundsOf(const Linear& linear, const VariableBounds& bounds);
int depthOf(const Expr& expr, const VariableBounds& bounds);  // That of its innermost variable.

}  // namespace hone
