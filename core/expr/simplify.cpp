#include "expr/simplify.h"

#include "expr/compare.h"
#include "expr/polynomial.h"
#include "expr/traverse.h"

namespace hone {

Expr simplify(const Expr& expr, const VariableBounds& bounds) {
  if (expr->op == Op::Const) {
    return expr;
  }
  if (expr->op == Op::Var) {
    const Interval range = bounds.of(expr->name);
    return range.isPoint() ? range.low : expr;
  }
  try {
    if (expr->isIndex) {
      // The old node, where it is the same, saves rebuilding everything above it.
      const Expr canonical = toExpr(linearize(expr, bounds), bounds);
      return canonical == expr ? expr : canonical;
    }
    if (isComparison(expr->op) && expr[0]->isIndex && expr[1]->isIndex) {
      return compareWithZero(expr->op, linearize(expr[0], bounds) - linearize(expr[1], bounds), bounds);
    }
  } catch (const IndexOverflow&) {
    return expr;  // Such as a hash of an index, which is meant to wrap.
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
