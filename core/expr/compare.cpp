#include "expr/compare.h"

#include <algorithm>
#include <utility>

#include "expr/polynomial.h"
#include "expr/prove.h"
#include "expr/sizes.h"
#include "support/arithmetic.h"

namespace hone {

Expr compareWithZero(Op op, Linear difference, const VariableBounds& bounds) {
  difference = std::move(difference) - (op == Op::Le ? 1 : 0);
  const Interval range = boundsOf(difference, bounds);
  const bool isEquality = op == Op::Eq;
  if (range.isPoint() || range.high < 0 || range.low >= (isEquality ? 1 : 0)) {
    return boolean(isEquality ? range == Interval{0, 0} : range.high < 0);
  }
  if (!bounds.facts().empty() || hasSymbols(difference)) {
    if (provesNonNegative(-difference - 1, bounds)) {
      return boolean(!isEquality);
    }
    if (provesNonNegative(difference - (isEquality ? 1 : 0), bounds)) {
      return boolean(false);
    }
  }
  int64_t factor = difference.commonFactor();
  if (isEquality && difference.constant % factor != 0) {
    return boolean(false);
  }
  if (isSize(difference)) {
    return isEquality ? sizeIsZero(difference, bounds) : sizeIsNotNegative(-difference - 1);
  }
  if (std::ranges::all_of(difference.terms, [](const Term& term) { return term.coefficient < 0; })) {
    factor = -factor;
  }
  const int64_t limit = -std::exchange(difference.constant, 0);
  const Expr sum = toExpr(withoutFactor(std::move(difference), factor), bounds);
  if (isEquality) {
    return equal(sum, limit / factor);
  }
  return factor > 0 ? less(sum, ceilDiv(limit, factor)) : lessEqual(floorDiv(limit, factor) + 1, sum);
}

}  // namespace hone
