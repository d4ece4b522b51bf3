#include "expr/linear.h"

#include <algorithm>
#include <numeric>

#include "expr/traverse.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr size_t kUsualTerms = 6;

Linear atomic(const Expr& atom) {
  if (const auto value = atom.asInteger(); value && atom->isIndex) {
    return {.constant = *value};
  }
  return {.terms = {{atom, 1}}};
}

// dividend = quotient * divisor + remainder
struct Division {
  Linear quotient;
  Linear remainder;
};

// Moves what is a plain multiple of `divisor` into the quotient; the remainder may still be of any size.
Division separateMultiples(const Linear& dividend, int64_t divisor) {
  Division parts{{.constant = floorDiv(dividend.constant, divisor)},
                 {.constant = floorMod(dividend.constant, divisor)}};
  for (const Term& term : dividend.terms) {
    if (term.coefficient % divisor == 0) {
      parts.quotient.terms.push_back({term.atom, term.coefficient / divisor});
    } else {
      parts.remainder.terms.push_back(term);
    }
  }
  return parts;
}

// Succeeds where the bounds keep the remainder between two neighbouring multiples of `divisor`.
std::optional<Division> divideExactly(const Linear& dividend, int64_t divisor, const VariableBounds& bounds) {
  Division parts = separateMultiples(dividend, divisor);
  const Interval range = boundsOf(parts.remainder, bounds);
  const int64_t carry = floorDiv(range.low, divisor);
  if (carry != floorDiv(range.high, divisor)) {
    return std::nullopt;
  }
  parts.quotient.constant += carry;
  parts.remainder.constant -= carry * divisor;
  return parts;
}

Division divide(const Linear& dividend, int64_t divisor, const VariableBounds& bounds) {
  if (auto exact = divideExactly(dividend, divisor, bounds)) {
    return *exact;
  }
  Division parts = separateMultiples(dividend, divisor);
  const Linear rest = std::exchange(parts.remainder, {});
  // Divide in two steps where the first is exact: (8x + y) // 16 is x // 2 for y in 0..7.
  for (const Term& term : rest.terms) {
    const int64_t factor = std::gcd(term.coefficient, divisor);
    if (const auto first = factor > 1 ? divideExactly(rest, factor, bounds) : std::nullopt) {
      const Division second = divide(first->quotient, divisor / factor, bounds);
      parts.quotient.add(second.quotient);
      parts.remainder.add(second.remainder, factor).add(first->remainder);
      return parts;
    }
  }
  const Expr opaque = toExpr(rest, bounds);
  parts.quotient.add(atomic(floorDiv(opaque, divisor)));
  parts.remainder.add(atomic(floorMod(opaque, divisor)));
  return parts;
}

// (x // n) * n + x % n is x, which is how merged axes become one index again.
void recombine(Linear& sum, const VariableBounds& bounds) {
  for (const Term& remainder : sum.terms) {
    if (remainder.atom->op != Op::FloorMod || remainder.atom[1].asInteger().value_or(0) <= 0) {
      continue;
    }
    const auto quotient = std::ranges::find_if(sum.terms, [&](const Term& term) {
      return term.atom->op == Op::FloorDiv && term.atom->args == remainder.atom->args &&
             term.coefficient == remainder.coefficient * term.atom[1]->value.integer;
    });
    if (quotient != sum.terms.end()) {
      const Linear parts{.terms = {remainder, *quotient}};
      sum.add(parts, -1).add(linearize(parts.terms[0].atom[0], bounds), parts.terms[0].coefficient);
      return recombine(sum, bounds);
    }
  }
}

Linear linearizeBinary(Op op, Linear a, Linear b, const VariableBounds& bounds) {
  switch (op) {
    case Op::Mul:
      if (a.terms.empty() || b.terms.empty()) {
        return a.terms.empty() ? Linear().add(b, a.constant) : Linear().add(a, b.constant);
      }
      break;
    case Op::Min:
    case Op::Max: {
      const Interval excess = boundsOf(Linear(a).add(b, -1), bounds);
      if (excess.high <= 0 || excess.low >= 0) {
        return (excess.high <= 0) == (op == Op::Min) ? a : b;
      }
      break;
    }
    default: {
      const bool floors = op == Op::FloorDiv || op == Op::FloorMod || boundsOf(a, bounds).low >= 0;
      if (floors && b.terms.empty() && b.constant > 0) {
        const Division parts = divide(a, b.constant, bounds);
        return op == Op::FloorDiv || op == Op::Div ? parts.quotient : parts.remainder;
      }
    }
  }
  return atomic(binary(op, toExpr(std::move(a), bounds), toExpr(std::move(b), bounds)));
}

// Adds `scale * expr`. Sums and multiples, which most indices are, need no forms in between.
void accumulate(Linear& sum, const Expr& expr, int64_t scale, const VariableBounds& bounds) {
  const auto isNumber = [](const Expr& operand) { return operand->op == Op::Const && operand->isIndex; };
  if (isNumber(expr)) {
    sum.constant += scale * expr->value.integer;
  } else if (const Interval range = expr->op == Op::Var ? bounds.of(expr->name) : Interval{};
             range.isPoint()) {
    sum.constant += scale * range.low;
  } else if (expr->op == Op::Add || expr->op == Op::Sub) {
    accumulate(sum, expr[0], scale, bounds);
    accumulate(sum, expr[1], expr->op == Op::Add ? scale : -scale, bounds);
  } else if (expr->op == Op::Neg) {
    accumulate(sum, expr[0], -scale, bounds);
  } else if (expr->op == Op::Mul && isNumber(expr[1])) {
    accumulate(sum, expr[0], scale * expr[1]->value.integer, bounds);
  } else if (isBinary(expr->op)) {
    sum.add(linearizeBinary(expr->op, linearize(expr[0], bounds), linearize(expr[1], bounds), bounds), scale);
  } else {
    sum.add(Term{expr, scale});
  }
}

int depthOf(const Expr& expr, const VariableBounds& bounds) {
  int depth = expr->op == Op::Var ? bounds.depthOf(expr->name) : 0;
  for (const Expr& arg : expr->args) {
    depth = std::max(depth, depthOf(arg, bounds));
  }
  return depth;
}

Expr plus(const Expr& sum, const Expr& atom, int64_t coefficient) {
  return coefficient < 0 && sum.asInteger() != 0 ? sum - atom * -coefficient : sum + atom * coefficient;
}

}  // namespace

Linear& Linear::add(const Term& term) {
  const auto same = std::ranges::find(terms, term.atom, &Term::atom);
  if (same == terms.end()) {
    if (term.coefficient != 0) {
      terms.reserve(kUsualTerms);
      terms.push_back(term);
    }
  } else if ((same->coefficient += term.coefficient) == 0) {
    terms.erase(same);
  }
  return *this;
}

Linear& Linear::add(const Linear& other, int64_t scale) {
  for (const Term& term : other.terms) {
    add(Term{term.atom, term.coefficient * scale});
  }
  constant += other.constant * scale;
  return *this;
}

std::optional<int64_t> Linear::strideOf(const std::string& variable) const {
  int64_t stride = 0;
  for (const Term& term : terms) {
    if (term.atom->op == Op::Var) {
      stride += term.atom->name == variable ? term.coefficient : 0;
    } else if (usesVariable(term.atom, variable)) {
      return std::nullopt;
    }
  }
  return stride;
}

Linear linearize(const Expr& expr, const VariableBounds& bounds) {
  Linear sum;
  accumulate(sum, expr, 1, bounds);
  recombine(sum, bounds);
  return sum;
}

Expr toExpr(Linear linear, const VariableBounds& bounds) {
  std::ranges::sort(linear.terms, {},
                    [&](const Term& t) { return std::pair(depthOf(t.atom, bounds), t.atom->hash); });
  if (linear.terms.empty()) {
    return linear.constant;
  }
  Expr sum = 0;
  for (const Term& term : linear.terms) {
    sum = plus(sum, term.atom, term.coefficient);
  }
  return plus(sum, 1, linear.constant);
}

Interval boundsOf(const Linear& linear, const VariableBounds& bounds) {
  Interval range{linear.constant, linear.constant};
  for (const Term& term : linear.terms) {
    range = range + boundsOf(term.atom, bounds) * Interval{term.coefficient, term.coefficient};
  }
  return range;
}

}  // namespace hone
