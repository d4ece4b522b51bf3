#include "expr/polynomial.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "expr/symbol.h"
#include "expr/traverse.h"

namespace hone {
namespace {

constexpr int kMaxDivisionSteps = 64;

Linear productOf(std::vector<Expr> factors, int64_t coefficient) {
  if (factors.empty()) {
    return {.constant = coefficient};
  }
  std::ranges::sort(factors, precedes);
  Expr product = 1;
  for (const Expr& factor : factors) {
    product = product * factor;
  }
  return {.terms = {{product, coefficient}}};
}

std::optional<Linear> quotientOf(const Term& dividend, const Term& divisor) {
  if (dividend.coefficient % divisor.coefficient != 0) {
    return std::nullopt;
  }
  std::vector<Expr> factors = factorsOf(dividend.atom);
  for (const Expr& factor : factorsOf(divisor.atom)) {
    const auto same = std::ranges::find(factors, factor);
    if (same == factors.end()) {
      return std::nullopt;
    }
    factors.erase(same);
  }
  return productOf(std::move(factors), dividend.coefficient / divisor.coefficient);
}

// An order that multiplying keeps, so that long division ends.
std::pair<size_t, std::vector<uint64_t>> rankOf(const Term& term) {
  std::vector<uint64_t> hashes;
  for (const Expr& factor : factorsOf(term.atom)) {
    hashes.push_back(factor->hash);
  }
  std::ranges::sort(hashes);
  return {hashes.size(), hashes};
}

}  // namespace

bool hasSymbols(const Linear& linear) {
  return std::ranges::any_of(linear.terms, [](const Term& term) { return hasSymbols(term.atom); });
}

bool isMadeOfSymbols(const Expr& expr) {
  return !anyNode(expr, [](const Expr& node) {
    return node->op == Op::Load || (node->op == Op::Var && !isSymbol(node));
  });
}

// Sizes come first, so that the part which no loop changes is a subtree.
bool precedes(const Expr& a, const Expr& b) {
  const bool isSize = isMadeOfSymbols(a);
  if (isSize != isMadeOfSymbols(b)) {
    return isSize;
  }
  return isSize ? std::tie(a->height, a->name, a->hash) < std::tie(b->height, b->name, b->hash)
                : a->hash < b->hash;
}

std::vector<Expr> factorsOf(const Expr& atom) {
  if (atom->op != Op::Mul || atom[1]->op == Op::Const) {
    return {atom};
  }
  std::vector<Expr> factors = factorsOf(atom[0]);
  factors.push_back(atom[1]);
  return factors;
}

Linear multiply(const Linear& a, const Linear& b) {
  Linear product;
  product.add(a, b.constant);
  for (const Term& right : b.terms) {
    product.add(Term{right.atom, narrowed(__int128{right.coefficient} * a.constant)});
    for (const Term& left : a.terms) {
      std::vector<Expr> factors = factorsOf(left.atom);
      std::ranges::copy(factorsOf(right.atom), std::back_inserter(factors));
      product.add(productOf(std::move(factors), narrowed(__int128{left.coefficient} * right.coefficient)));
    }
  }
  return product;
}

Division divideTerms(const Linear& dividend, const Linear& divisor) {
  const Term& leading = *std::ranges::max_element(divisor.terms, {}, rankOf);
  Division parts{{}, dividend};
  for (int step = 0; step < kMaxDivisionSteps; ++step) {
    std::optional<Linear> part;
    for (auto term = parts.remainder.terms.begin(); !part && term != parts.remainder.terms.end(); ++term) {
      part = quotientOf(*term, leading);
    }
    if (!part) {
      break;
    }
    parts.quotient.add(*part);
    parts.remainder.add(multiply(*part, divisor), -1);
  }
  return parts;
}

}  // namespace hone
