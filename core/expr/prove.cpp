#include "expr/prove.h"

#include <algorithm>
#include <utility>

#include "expr/polynomial.h"

namespace hone {
namespace {

constexpr int kMaxSteps = 48;
// Each step may scale the goal, and this keeps its numbers from overflowing.
constexpr int64_t kLargestCoefficient = int64_t{1} << 30;

bool isModest(const Linear& linear) {
  return std::abs(linear.constant) < kLargestCoefficient &&
         std::ranges::all_of(
             linear.terms, [](const Term& term) { return std::abs(term.coefficient) < kLargestCoefficient; });
}

// The goal is `weight * atom + rest >= 0`, and the weight's sign is known.
struct Isolated {
  Expr atom;
  Linear weight;
  Linear rest;
  bool needsLowerBound = true;
};

// Replaces the innermost atom with one of its bounds, again and again, until the intervals settle it.
class Prover {
 public:
  explicit Prover(const VariableBounds& bounds) : bounds_(bounds) {}

  bool proves(Linear goal) {
    // Over the integers, 2x - 1 >= 0 says what x - 1 >= 0 does.
    const int64_t factor = std::max<int64_t>(goal.commonFactor(), 1);
    goal = withoutFactor(std::move(goal), factor);
    const Interval range = boundsOf(goal, bounds_);
    if (range.low >= 0 || range.high < 0 || !isModest(goal) || --stepsLeft_ < 0) {
      return range.low >= 0;
    }
    // Both cases of a minimum must hold, and each may need other bounds on what is further in.
    for (const Term& term : goal.terms) {
      if (term.atom->op == (term.coefficient > 0 ? Op::Min : Op::Max)) {
        return byStructure({term.atom,
                            {.constant = term.coefficient},
                            Linear(goal).add(Term{term.atom, -term.coefficient}),
                            term.coefficient > 0});
      }
    }
    Isolated isolated{innermostOf(goal)};
    Division parts = divideTerms(goal, {.terms = {{isolated.atom, 1}}});
    isolated.weight = std::move(parts.quotient);
    isolated.rest = std::move(parts.remainder);
    isolated.needsLowerBound = proves(isolated.weight);
    if (!isolated.needsLowerBound && !proves(Linear().add(isolated.weight, -1))) {
      return false;
    }
    return byFacts(isolated) || byStructure(isolated) || byInterval(isolated);
  }

 private:
  Expr innermostOf(const Linear& goal) const {
    std::vector<Expr> atoms;
    for (const Term& term : goal.terms) {
      std::ranges::copy(factorsOf(term.atom), std::back_inserter(atoms));
    }
    return *std::ranges::max_element(
        atoms, {}, [&](const Expr& atom) { return std::pair(depthOf(atom, bounds_), atom->height); });
  }

  // With `bound / denominator` in place of the atom. The goal is whole, so it need only be above -1.
  bool provesWith(const Isolated& goal, const Linear& bound, int64_t denominator = 1) {
    return denominator < kLargestCoefficient && isModest(bound) &&
           proves(multiply(goal.weight, bound).add(goal.rest, denominator) + (denominator - 1));
  }

  bool byFacts(const Isolated& goal) {
    const int depth = depthOf(goal.atom, bounds_);
    for (auto fact = bounds_.facts().rbegin(); fact != bounds_.facts().rend(); ++fact) {
      const std::vector<Term>& terms = (*fact)->terms;
      const auto term = std::ranges::find(terms, goal.atom, &Term::atom);
      if (term == terms.end() || (term->coefficient > 0) != goal.needsLowerBound ||
          std::ranges::any_of(terms,
                              [&](const Term& other) { return depthOf(other.atom, bounds_) > depth; })) {
        continue;
      }
      const Linear others = Linear(**fact).add(Term{term->atom, -term->coefficient});
      if (provesWith(goal, Linear().add(others, goal.needsLowerBound ? -1 : 1),
                     std::abs(term->coefficient))) {
        return true;
      }
    }
    return false;
  }

  bool byStructure(const Isolated& goal) {
    const Op op = goal.atom->op;
    if (op != Op::Min && op != Op::Max && op != Op::FloorDiv && op != Op::FloorMod) {
      return false;
    }
    Linear a = termsOf(goal.atom[0]);
    Linear b = termsOf(goal.atom[1]);
    if (op == Op::Min || op == Op::Max) {
      return (op == Op::Min) == goal.needsLowerBound ? provesWith(goal, a) && provesWith(goal, b)
                                                     : provesWith(goal, a) || provesWith(goal, b);
    }
    if (!isModest(b) || !proves(b) || b.isZero()) {
      return false;
    }
    if (!b.terms.empty()) {
      return op == Op::FloorDiv ? byDividend(goal, a, b)
                                : provesWith(goal, goal.needsLowerBound ? Linear() : b.add({.constant = -1}));
    }
    if (op == Op::FloorMod) {
      return provesWith(goal, a.add(Term{floorDiv(goal.atom[0], goal.atom[1]), -b.constant}));
    }
    if (goal.weight.terms.empty() && std::abs(goal.weight.constant) == 1) {
      return byDividend(goal, a, b);
    }
    a.constant -= goal.needsLowerBound ? b.constant - 1 : 0;
    return provesWith(goal, a, b.constant);
  }

  // a // b >= -n when a + n * b >= 0, and a // b <= n when a < (n + 1) * b.
  bool byDividend(const Isolated& goal, const Linear& a, const Linear& b) {
    if (!goal.weight.terms.empty()) {
      return goal.needsLowerBound && proves(a) && proves(goal.rest);
    }
    const int64_t scale = std::abs(goal.weight.constant);
    Linear n = scale == 1 ? goal.rest : linearize(floorDiv(toExpr(goal.rest, bounds_), scale));
    if (goal.needsLowerBound) {
      return proves(multiply(n, b).add(a));
    }
    return proves(multiply(n.add({.constant = 1}), b).add(a, -1).add({.constant = -1}));
  }

  bool byInterval(const Isolated& goal) {
    const Interval range = boundsOf(goal.atom, bounds_);
    return provesWith(goal, {.constant = goal.needsLowerBound ? range.low : range.high});
  }

  const VariableBounds& bounds_;
  int stepsLeft_ = kMaxSteps;
};

}  // namespace

bool provesNonNegative(const Linear& value, const VariableBounds& bounds) {
  if (bounds.facts().empty() && !hasSymbols(value)) {
    return boundsOf(value, bounds).low >= 0;
  }
  return Prover(bounds).proves(value);
}

bool provesAtMost(const Expr& lesser, const Expr& greater, const VariableBounds& bounds) {
  return lesser->isIndex && greater->isIndex &&
         provesNonNegative(linearize(greater - lesser, bounds), bounds);
}

}  // namespace hone
