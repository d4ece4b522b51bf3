#include "kernel/in_bounds.h"

#include <algorithm>

#include "expr/linear.h"
#include "expr/simplify.h"
#include "expr/text.h"
#include "kernel/symbols.h"
#include "support/error.h"

namespace hone {
namespace {

// A proof is a search, so it is cut short; what it has not shown by then is refused.
constexpr int kMaxProofSteps = 400;

// lesser + gap <= greater
struct Fact {
  Expr lesser;
  Expr greater;
  int64_t gap = 0;
};

// Checks the accesses made at the points of some axes. Intervals decide most; limits that hold symbols, and
// tests on data, need the facts.
class AccessChecker {
 public:
  AccessChecker(const Kernel& kernel, const std::vector<Axis>& axes)
      : kernel_(kernel), axes_(axes), bounds_(axisBounds(Stage{.axes = axes})) {
    for (const Axis& axis : axes) {
      if (isSymbol(axis.extent)) {
        bounds_.narrow(axis.extent->name, {.low = 1});
      }
    }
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
      const Linear excess = linearize(a, bounds_).add(linearize(b, bounds_), -1);
      return isNeverPositive(excess) || std::ranges::any_of(facts_, [&](const Fact& fact) {
               if (!fact.lesser->isIndex || !fact.greater->isIndex) {
                 return false;
               }
               const Linear slack = linearize(fact.greater - fact.lesser - fact.gap, bounds_);
               return isNeverPositive(Linear(excess).add(slack));
             });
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

  // Replaces one term after another by a limit of it, until the symbols cancel.
  bool isNeverPositive(const Linear& sum) {
    if (--stepsLeft_ < 0) {
      return false;
    }
    if (boundsOf(sum, bounds_).high <= 0) {
      return true;
    }
    return std::ranges::any_of(sum.terms, [&](const Term& term) {
      const Expr& atom = term.atom;
      const auto holdsWith = [&](const Expr& limit) {
        const Linear change = linearize((limit - atom) * term.coefficient, bounds_);
        return isNeverPositive(Linear(sum).add(change));
      };
      const bool wantsHigh = term.coefficient > 0;
      if (atom->op == Op::Min || atom->op == Op::Max) {
        return (atom->op == Op::Min) == wantsHigh ? holdsWith(atom[0]) || holdsWith(atom[1])
                                                  : holdsWith(atom[0]) && holdsWith(atom[1]);
      }
      if (atom->op == Op::FloorMod && boundsOf(atom[1], bounds_).low > 0) {
        return holdsWith(wantsHigh ? atom[1] - 1 : 0);
      }
      if (const int64_t divisor = atom->op == Op::FloorDiv ? atom[1].asInteger().value_or(0) : 0;
          divisor > 0) {
        // The sum is whole, so it is enough that divisor times it stays below the divisor.
        const Expr rest = toExpr(Linear(sum).add(Term{atom, -term.coefficient}), bounds_);
        const Expr dividend = wantsHigh ? atom[0] : atom[0] - (divisor - 1);
        return isNeverPositive(
            linearize(rest * divisor + dividend * term.coefficient - (divisor - 1), bounds_));
      }
      const auto axis = std::ranges::find(axes_, atom->name, &Axis::name);
      return atom->op == Op::Var && axis != axes_.end() && holdsWith(wantsHigh ? axis->extent - 1 : 0);
    });
  }

  const Kernel& kernel_;
  std::vector<Axis> axes_;
  VariableBounds bounds_;
  std::vector<Fact> facts_;
  int stepsLeft_ = 0;
};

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
  for (const Stage& stage : kernel.stages) {
    if (stage.scatter) {
      throw UserError("'{}' uses 'at', which only Hone's own rewrites may", stage.name);
    }
    AccessChecker(kernel, stage.allAxes()).check(stage.body);
    if (stage.update) {
      AccessChecker checker(kernel, stage.update->axes);
      checker.check(stage(stage.update->indices));
      checker.check(stage.update->value);
    }
  }
}

}  // namespace hone
