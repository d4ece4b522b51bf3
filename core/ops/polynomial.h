#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "expr/expr.h"

namespace hone {

// A product of atoms, sorted. An atom is a symbol, or something such as `$0 // 2`.
using Monomial = std::vector<Expr>;

// Higher degrees first. Multiplying two monomials by a third keeps their order, as long division needs.
struct MonomialOrder {
  bool operator()(const Monomial& a, const Monomial& b) const;
};

// Arithmetic throws UserError where a coefficient overflows or the terms become too many.
class Polynomial {
 public:
  using Terms = std::map<Monomial, int64_t, MonomialOrder>;

  Polynomial(int64_t value = 0) { add({}, value); }  // NOLINT(google-explicit-constructor)
  static Polynomial ofAtom(const Expr& atom);

  const Terms& terms() const { return terms_; }  // No coefficient is 0.
  int64_t constantTerm() const;
  std::optional<int64_t> asConstant() const;
  int64_t commonFactor() const;  // Of all terms but the constant one; 0 if there are none.
  Expr toExpr() const;

  Polynomial& add(const Monomial& monomial, int64_t coefficient);
  std::optional<Polynomial> dividedExactlyBy(const Polynomial& divisor) const;

  friend Polynomial operator+(Polynomial a, const Polynomial& b);
  friend Polynomial operator-(Polynomial a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  bool operator==(const Polynomial& other) const { return terms_ == other.terms_; }

 private:
  Terms terms_;
};

}  // namespace hone
