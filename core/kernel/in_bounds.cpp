#include "kernel/in_bounds.h"

#include "expr/simplify.h"
#include "expr/text.h"
#include "support/error.h"

namespace hone {
namespace {

void check(const Kernel& kernel, const Expr& expr, VariableBounds& bounds) {
  for (size_t position = 0; position < expr->args.size(); ++position) {
    const VariableBounds::Scope scope(bounds);
    if (expr->op == Op::Select && position > 0) {
      bounds.assume(simplify(expr[0], bounds), position == 1);
    }
    check(kernel, expr[position], bounds);
    if (expr->op != Op::Load) {
      continue;
    }
    const TensorType type = kernel.typeOf(expr->name);
    const Interval reached = boundsOf(simplify(expr[position], bounds), bounds);
    if (!reached.isEmpty() && (reached.low < 0 || reached.high >= fixedExtent(type.shape[position]))) {
      throw UserError(
          "'{}' may lie outside {}; guard it with a select on one axis, or clamp it with min and max",
          toText(expr), toText(type));
    }
  }
}

}  // namespace

void checkInBounds(const Kernel& kernel) {
  for (const Stage& stage : kernel.stages) {
    if (stage.scatter) {
      throw UserError("'{}' uses 'at', which only Hone's own rewrites may", stage.name);
    }
    if (pointCount(stage.allAxes()) > 0) {
      VariableBounds bounds = axisBounds(stage);
      check(kernel, stage.body, bounds);
    }
  }
}

}  // namespace hone
