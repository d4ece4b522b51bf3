#include "ops/polynomial.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>

#include "support/error.h"

namespace hone {
namespace {

constexpr size_t kMaxTerms = 256;
constexpr size_t kMaxDegree = 32;

// Symbols come first and go by name, so that renaming a kernel's symbols seldom reorders them.
bool precedes(const Expr& a, const Expr& b) {
  if (a->height != b->height) {
    return a->height < b->height;
  }
  return a->name != b->name ? a->name < b->name : a->hash < b->hash;
}

int64_t narrowed(__int128 value) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  if (value > kLargest || value < -kLargest) {
    throw UserError("arithmetic on open dimensions overflows");
  }
  return static_cast<int64_t>(value);
}

}  // namespace

bool MonomialOrder::operator()(const Monomial& a, const Monomial& b) const {
  return a.size() != b.size() ? a.size() > b.size() : std::ranges::lexicographical_compare(a, b, precedes);
}

Polynomial Polynomial::ofAtom(const Expr& atom) { return Polynomial().add({atom}, 1); }

int64_t Polynomial::constantTerm() const {
  const auto found = terms_.find({});
  return found == terms_.end() ? 0 : found->second;
}

std::optional<int64_t> Polynomial::asConstant() const {
  return terms_.empty() || terms_.begin()->first.empty() ? std::optional(constantTerm()) : std::nullopt;
}

int64_t Polynomial::commonFactor() const {
  int64_t factor = 0;
  for (const auto& [monomial, coefficient] : terms_) {
    factor = monomial.empty() ? factor : std::gcd(factor, coefficient);
  }
  return factor;
}

Expr Polynomial::toExpr() const {
  Expr sum = 0;
  for (const bool adds : {true, false}) {
    for (const auto& [monomial, coefficient] : terms_) {
      if ((coefficient > 0) == adds) {
        const Expr term = std::accumulate(monomial.begin(), monomial.end(), Expr(1), std::multiplies<>());
        sum = adds ? sum + term * coefficient : sum - term * -coefficient;
      }
    }
  }
  return sum;
}

Polynomial& Polynomial::add(const Monomial& monomial, int64_t coefficient) {
  const auto term = terms_.try_emplace(monomial, 0).first;
  term->second = narrowed(__int128{term->second} + coefficient);
  if (term->second == 0) {
    terms_.erase(term);
  }
  if (terms_.size() > kMaxTerms || monomial.size() > kMaxDegree) {
    throw UserError("arithmetic on open dimensions is past the limit of {} terms of degree {}", kMaxTerms,
                    kMaxDegree);
  }
  return *this;
}

std::optional<Polynomial> Polynomial::dividedExactlyBy(const Polynomial& divisor) const {
  if (divisor.terms_.empty()) {
    return std::nullopt;
  }
  const auto& [divisorAtoms, divisorCoefficient] = *divisor.terms_.begin();
  Polynomial quotient;
  for (Polynomial rest = *this; !rest.terms_.empty();) {
    const auto& [atoms, coefficient] = *rest.terms_.begin();
    if (coefficient % divisorCoefficient != 0 || !std::ranges::includes(atoms, divisorAtoms, precedes)) {
      return std::nullopt;
    }
    Monomial left;
    std::ranges::set_difference(atoms, divisorAtoms, std::back_inserter(left), precedes);
    const Polynomial step = Polynomial().add(left, coefficient / divisorCoefficient);
    quotient = quotient + step;
    rest = rest - step * divisor;
  }
  return quotient;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms_) {
    a.add(monomial, coefficient);
  }
  return a;
}

Polynomial operator-(Polynomial a, const Polynomial& b) {
  for (const auto& [monomial, coefficient] : b.terms_) {
    a.add(monomial, -coefficient);
  }
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  Polynomial product;
  for (const auto& [leftAtoms, left] : a.terms_) {
    for (const auto& [rightAtoms, right] : b.terms_) {
      Monomial atoms;
      std::ranges::merge(leftAtoms, rightAtoms, std::back_inserter(atoms), precedes);
      product.add(atoms, narrowed(__int128{left} * right));
    }
  }
  return product;
}

}  // namespace hone
