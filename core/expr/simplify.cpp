#include "expr/simplify.h"

#include <algorithm>
#include <numeric>

#include "expr/polynomial.h"
#include "expr/prove.h"
#include "expr/traverse.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// Gives `sum < limit`, `limit <= sum` or `sum == value`, with no common factor left in the sum.
Expr simplifyComparison(const Expr& comparison, const VariableBounds& bounds) {
  Linear difference = linearize(comparison[0], bounds).add(linearize(comparison[1], bounds), -1);
  difference.constant -= comparison->op == Op::Le ? 1 : 0;
  const Interval range = boundsOf(difference, bounds);
  const bool isEquality = comparison->op == Op::Eq;
  if (range.isPoint() || range.high < 0 || range.low >= (isEquality ? 1 : 0)) {
    return boolean(isEquality ? range == Interval{0, 0} : range.high < 0);
  }
  if (!bounds.facts().empty() || hasSymbols(difference)) {
    if (provesNonNegative(Linear{.constant = -1}.add(difference, -1), bounds)) {
      return boolean(!isEquality);
    }
    if (provesNonNegative(Linear{.constant = isEquality ? -1 : 0}.add(difference), bounds)) {
      return boolean(false);
    }
  }
  int64_t factor = 0;
  for (const Term& term : difference.terms) {
    factor = std::gcd(factor, term.coefficient);
  }
  if (std::ranges::all_of(difference.terms, [](const Term& term) { return term.coefficient < 0; })) {
    factor = -factor;
  }
  const int64_t limit = -std::exchange(difference.constant, 0);
  for (Term& term : difference.terms) {
    term.coefficient /= factor;
  }
  const Expr sum = toExpr(std::move(difference), bounds);
  if (isEquality) {
    return limit % factor == 0 ? equal(sum, limit / factor) : boolean(false);
  }
  return factor > 0 ? less(sum, ceilDiv(limit, factor)) : lessEqual(floorDiv(limit, factor) + 1, sum);
}

}  // namespace

Expr simplify(const Expr& expr, const VariableBounds& bounds) {
  if (expr->op == Op::Const) {
    return expr;
  }
  if (expr->op == Op::Var) {
    const Interval range = bounds.of(expr->name);
    return range.isPoint() ? range.low : expr;
  }
  if (expr->isIndex) {
    // The old node, where it is the same, saves rebuilding everything above it.
    const Expr canonical = toExpr(linearize(expr, bounds), bounds);
    return canonical == expr ? expr : canonical;
  }
  if (isComparison(expr->op) && expr[0]->isIndex && expr[1]->isIndex) {
    return simplifyComparison(expr, bounds);
  }
  if (expr->op == Op::Select) {
    // Decide first, so that a long chain of selects costs only the branch that is taken.
    const Expr condition = simplify(expr[0], bounds);
    if (const auto known = condition.asInteger()) {
      return simplify(expr[*known != 0 ? 1 : 2], bounds);
    }
    return select(condition, simplify(expr[1], bounds), simplify(expr[2], bounds));
  }
  return mapArgs(expr, [&](const Expr& arg) { return simplify(arg, bounds); });
}

}  // namespace hone
