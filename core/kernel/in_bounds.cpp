#include "kernel/in_bounds.h"

#include <algorithm>

#include "expr/prove.h"
#include "expr/simplify.h"
#include "expr/text.h"
#include "kernel/symbols.h"
#include "support/error.h"

namespace hone {
namespace {

// A proof is a search, so it is cut short; what it has not shown by then is refused.
constexpr int kMaxProofSteps = 200;

// lesser + gap <= greater, where either may be data.
struct Fact {
  Expr lesser;
  Expr greater;
  int64_t gap = 0;
};

void requireNeverNegative(const Expr& extent) {
  if (!provesAtMost(0, extent)) {
    throw UserError("the extent '{0}' may be negative; write max({0}, 0)", toText(extent));
  }
}

// Checks the accesses made at the points of some axes.
class AccessChecker {
 public:
  AccessChecker(const Kernel& kernel, const std::vector<Axis>& axes)
      : kernel_(kernel), axes_(axes), bounds_(axisBounds(Stage{.axes = axes})) {
    std::ranges::for_each(axes, requireNeverNegative, &Axis::extent);
  }

  void check(const Expr& expr) {
    if (std::ranges::any_of(axes_, [](const Axis& axis) { return axis.extent == 0; })) {
      return;
    }
    for (size_t position = 0; position < expr->args.size(); ++position) {
      const VariableBounds::Scope scope(bounds_);
      const size_t known = facts_.size();
      if (expr->op == Op::Select && position > 0) {
        bounds_.assume(simplify(expr[0], bounds_), position == 1);
        learn(expr[0], position == 1);
      }
      check(expr[position]);
      facts_.resize(known);
      if (expr->op == Op::Load && !isInside(expr[position], kernel_.typeOf(expr->name).shape[position])) {
        throw UserError(
            "'{}' may lie outside {}; guard it with a select on one axis, or clamp it with min and max",
            toText(expr), toText(kernel_.typeOf(expr->name)));
      }
    }
  }

 private:
  void learn(const Expr& condition, bool outcome) {
    if (condition->op == (outcome ? Op::And : Op::Or)) {
      learn(condition[0], outcome);
      learn(condition[1], outcome);
    } else if ((condition->op == Op::Lt || condition->op == Op::Le) && condition[0]->type == DType::Int64) {
      facts_.push_back({condition[outcome ? 0 : 1], condition[outcome ? 1 : 0],
                        (condition->op == Op::Lt) == outcome ? 1 : 0});
    }
  }

  bool isInside(const Expr& index, const Expr& extent) {
    const Interval reached = boundsOf(simplify(index, bounds_), bounds_);
    stepsLeft_ = kMaxProofSteps;
    return reached.isEmpty() ||
           ((reached.low >= 0 || isAtMost(0, index)) &&
            (reached.high < extent.asInteger().value_or(0) || isAtMost(index, extent - 1)));
  }

  // Arithmetic on data may overflow, so only its form is trusted.
  bool isAtMost(const Expr& a, const Expr& b) {
    if (--stepsLeft_ < 0) {
      return false;
    }
    if (a->isIndex && b->isIndex) {
      return provesAtMost(a, b, bounds_);
    }
    if (a->op == Op::Min || a->op == Op::Max) {
      const bool first = isAtMost(a[0], b);
      if (a->op == Op::Min ? first || isAtMost(a[1], b) : first && isAtMost(a[1], b)) {
        return true;
      }
    }
    if (b->op == Op::Min || b->op == Op::Max) {
      const bool first = isAtMost(a, b[0]);
      if (b->op == Op::Max ? first || isAtMost(a, b[1]) : first && isAtMost(a, b[1])) {
        return true;
      }
    }
    return std::ranges::any_of(facts_, [&](const Fact& fact) {
      return (fact.lesser == a && fact.greater->isIndex && isAtMost(fact.greater - fact.gap, b)) ||
             (fact.greater == b && fact.lesser->isIndex && isAtMost(a, fact.lesser + fact.gap));
    });
  }

  const Kernel& kernel_;
  std::vector<Axis> axes_;
  VariableBounds bounds_;
  std::vector<Fact> facts_;
  int stepsLeft_ = 0;
};

void checkAccesses(const Kernel& kernel, const Stage& stage) try {
  AccessChecker(kernel, stage.allAxes()).check(stage.body);
  if (stage.update) {
    AccessChecker checker(kernel, stage.update->axes);
    checker.check(stage(stage.update->indices));
    checker.check(stage.update->value);
  }
} catch (const UserError& error) {
  throw UserError("in '{}': {}", stage.name, error.what());
}

void requireSymbolsOnInputs(const Kernel& kernel) {
  for (const Expr& size : symbolsOf(kernel)) {
    const bool isGiven = std::ranges::any_of(kernel.parameters, [&](const Parameter& parameter) {
      return !parameter.isWeight && std::ranges::count(parameter.type.shape, size) > 0;
    });
    if (!isGiven) {
      throw UserError("nothing gives '{}' a value; make it a whole dimension of an input", toText(size));
    }
  }
}

}  // namespace

void checkInBounds(const Kernel& kernel) {
  requireSymbolsOnInputs(kernel);
  for (const Parameter& parameter : kernel.parameters) {
    std::ranges::for_each(parameter.type.shape, requireNeverNegative);
  }
  for (const Stage& stage : kernel.stages) {
    if (stage.scatter) {
      throw UserError("'{}' uses 'at', which only Hone's own rewrites may", stage.name);
    }
    checkAccesses(kernel, stage);
  }
}

}  // namespace hone
