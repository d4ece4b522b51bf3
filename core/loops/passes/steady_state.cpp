#include "loops/passes/steady_state.h"

#include <algorithm>
#include <map>

#include "expr/polynomial.h"
#include "expr/simplify.h"
#include "expr/traverse.h"
#include "loops/traverse.h"

namespace hone {
namespace {

// A longer loop inside gets a steady state of its own, which is closer to the border.
constexpr int64_t kLongestWindow = 11;

class SteadyState {
 public:
  SteadyState(const LoopRange& range, VariableBounds& bounds) : range_(range), bounds_(bounds) {}

  void visit(const Stmt& statement) {
    if (statement->kind == StmtKind::Store) {
      forEachNode(statement->value, [&](const Expr& node) {
        if ((node->op == Op::Lt || node->op == Op::Le) && node[0]->isIndex && node[1]->isIndex &&
            usesVariable(node, range_.variable)) {
          add(node);
        }
      });
    } else if (statement->kind == StmtKind::Let) {
      isShort_[statement->name] = false;
    } else if (statement->kind == StmtKind::For) {
      const LoopRange& inner = statement->ranges[0];
      isShort_[inner.variable] =
          statement->loopKind != LoopKind::Serial || (!inner.limit && inner.extent() <= kLongestWindow);
    }
    mapChildren(statement, bounds_, [&](const Stmt& child) {
      visit(child);
      return child;
    });
  }

  Expr condition() const {
    Expr all = boolean(true);
    for (const auto& [sum, constant] : required_) {
      all = both(all, simplify(less(sum + constant, 0), bounds_));
    }
    return all;
  }

 private:
  void add(const Expr& test) {
    Linear difference = linearize(test[0] - test[1]);
    difference.constant -= test->op == Op::Le ? 1 : 0;
    if (!hasSymbols(difference) && !(range_.limit && difference.strideOf(range_.variable))) {
      return;
    }
    Linear outer;
    Linear inner{.constant = difference.constant};
    for (const Term& term : difference.terms) {
      const auto isInner = [&](const Expr& node) {
        return node->op == Op::Var && isShort_.contains(node->name);
      };
      const bool isInside = anyNode(term.atom, isInner);
      if (isInside && (term.atom->op != Op::Var || !isShort_.at(term.atom->name))) {
        return;
      }
      (isInside ? inner : outer).add(term);
    }
    if (outer.terms.empty()) {
      return;
    }
    // Sizes are usually far above positions, and positions far above constants.
    const auto size = std::ranges::find_if(outer.terms, isMadeOfSymbols, &Term::atom);
    const bool usuallyHolds = (size != outer.terms.end() ? *size : outer.terms[0]).coefficient < 0;
    const Interval offsets = boundsOf(inner, bounds_);
    const Expr sum = toExpr(Linear().add(outer, usuallyHolds ? 1 : -1), {});
    const int64_t constant = usuallyHolds ? offsets.high : -offsets.low - 1;
    const auto same = std::ranges::find(required_, sum, &std::pair<Expr, int64_t>::first);
    if (same == required_.end()) {
      required_.emplace_back(sum, constant);
    } else {
      same->second = std::max(same->second, constant);
    }
  }

  const LoopRange& range_;
  VariableBounds& bounds_;
  std::map<std::string, bool> isShort_;             // For each variable that the body defines.
  std::vector<std::pair<Expr, int64_t>> required_;  // sum + constant < 0
};

}  // namespace

Expr steadyStateOf(const LoopRange& range, const Stmt& body, VariableBounds& bounds) {
  SteadyState state(range, bounds);
  state.visit(body);
  return state.condition();
}

}  // namespace hone
