#include "expr/sizes.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "expr/polynomial.h"
#include "expr/prove.h"
#include "expr/traverse.h"

namespace hone {
namespace {

// The operands of a Min or Max, with those of a like one inside: max(max(a, b) + c, d) has a + c, b + c, d.
void collectOperands(Op op, const Linear& value, std::vector<Linear>& operands) {
  const auto isNested = [&](const Term& term) { return term.atom->op == op && term.coefficient == 1; };
  if (std::ranges::count_if(value.terms, isNested) != 1) {
    operands.push_back(value);
    return;
  }
  const Term& nested = *std::ranges::find_if(value.terms, isNested);
  for (const Expr& arg : nested.atom->args) {
    collectOperands(op, value - Linear{{nested}} + termsOf(arg), operands);
  }
}

// Those that no other always beats.
std::vector<Linear> contenders(Op op, const std::vector<Linear>& operands, const VariableBounds& bounds) {
  const auto beats = [&](const Linear& winner, const Linear& loser) {
    return provesNonNegative(op == Op::Max ? winner - loser : loser - winner, bounds);
  };
  std::vector<Linear> kept;
  for (const Linear& operand : operands) {
    if (std::ranges::none_of(kept, [&](const Linear& other) { return beats(other, operand); })) {
      std::erase_if(kept, [&](const Linear& other) { return beats(operand, other); });
      kept.push_back(operand);
    }
  }
  return kept;
}

// The terms that add, and those that subtract, less their common factor.
std::pair<Expr, Expr> sidesOf(const Linear& size) {
  const Linear reduced = withoutFactor(size, size.commonFactor());
  Linear positive{.constant = std::max<int64_t>(reduced.constant, 0)};
  std::ranges::copy_if(reduced.terms, std::back_inserter(positive.terms),
                       [](const Term& term) { return term.coefficient > 0; });
  return {sizeToExpr(positive), sizeToExpr(positive - reduced)};
}

}  // namespace

bool isSize(const Linear& linear) {
  return std::ranges::all_of(linear.terms, [](const Term& term) { return isMadeOfSymbols(term.atom); });
}

bool isSimpler(const Expr& a, const Expr& b) {
  const auto rank = [](const Expr& x) {
    return std::tuple(x->op != Op::Const, nodeCount(x), x->name, x->hash);
  };
  return rank(a) < rank(b);
}

Expr quotientIn(const Linear& size) {
  Expr found;
  for (const auto& [atom, coefficient] : size.terms) {
    const bool isQuotient = coefficient == 1 && atom->op == Op::FloorDiv && atom[1].asInteger() > 0;
    found = isQuotient && (!found || precedes(atom, found)) ? atom : found;
  }
  return found;
}

Expr sizeToExpr(Linear size) {
  if (size.terms.empty()) {
    return size.constant;
  }
  std::ranges::sort(size.terms, [](const Term& left, const Term& right) {
    const std::vector<Expr> a = factorsOf(left.atom);
    const std::vector<Expr> b = factorsOf(right.atom);
    return a.size() != b.size() ? a.size() > b.size() : std::ranges::lexicographical_compare(a, b, precedes);
  });
  size.terms.push_back({1, size.constant});
  Expr sum = 0;
  for (const auto& [atom, coefficient] : size.terms) {
    sum = coefficient > 0 ? sum + atom * coefficient : sum;
  }
  for (const auto& [atom, coefficient] : size.terms) {
    sum = coefficient < 0 ? sum - atom * -coefficient : sum;
  }
  return sum;
}

Linear extremeOfSizes(Op op, const Linear& a, const Linear& b, const VariableBounds& bounds) {
  std::vector<Linear> operands;
  collectOperands(op, a, operands);
  collectOperands(op, b, operands);
  if (operands.size() > 2) {
    operands = contenders(op, operands, bounds);
  }
  if (operands.size() == 1) {
    return operands[0];
  }
  std::vector<Expr> sorted;
  std::ranges::transform(operands, std::back_inserter(sorted), sizeToExpr);
  std::ranges::sort(sorted, [](const Expr& x, const Expr& y) { return isSimpler(y, x); });
  return termsOf(std::accumulate(sorted.begin() + 1, sorted.end(), sorted[0],
                                 [op](const Expr& x, const Expr& y) { return binary(op, x, y); }));
}

Expr sizeIsZero(const Linear& size, const VariableBounds& bounds) {
  if (provesNonNegative(size, bounds) && provesNonNegative(-size, bounds)) {
    return boolean(true);
  }
  const auto [a, b] = sidesOf(size);
  return isSimpler(a, b) ? equal(b, a) : equal(a, b);
}

Expr sizeIsNotNegative(const Linear& size) {
  // a // k + n >= 0 just where a + n * k >= 0, and n - a // k >= 0 just where (n + 1) * k > a.
  const Linear reduced = withoutFactor(size, size.commonFactor());
  const bool adds = reduced.terms[0].coefficient > 0;
  if (const Expr quotient = quotientIn(adds ? reduced : -reduced); quotient && reduced.terms.size() == 1) {
    const int64_t k = fixedExtent(quotient[1]);
    const Linear multiple = Linear{.constant = reduced.constant} * k;
    return sizeIsNotNegative(adds ? multiple + termsOf(quotient[0])
                                  : multiple + (k - 1) - termsOf(quotient[0]));
  }
  const auto [high, low] = sidesOf(size);
  return lessEqual(low, high);
}

}  // namespace hone
