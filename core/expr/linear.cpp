#include "expr/linear.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "expr/polynomial.h"
#include "expr/prove.h"
#include "expr/sizes.h"
#include "expr/symbol.h"
#include "expr/traverse.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr size_t kUsualTerms = 6;
constexpr int64_t kLargestDivisor = int64_t{1} << 30;

Linear atomic(const Expr& atom) {
  if (const auto value = atom.asInteger(); value && atom->isIndex) {
    return {.constant = *value};
  }
  return {.terms = {{atom, 1}}};
}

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

std::optional<Division> divideExactly(const Linear& dividend, const Linear& divisor,
                                      const VariableBounds& bounds) {
  const Division parts = divideTerms(dividend, divisor);
  // A remainder just below 0 is as common as one above: `n * s - 1`.
  for (int64_t carry : {0, -1, 1}) {
    const Linear rest = Linear(parts.remainder).add(divisor, -carry);
    if (rest.isZero() || (provesNonNegative(rest, bounds) &&
                          provesNonNegative(Linear(divisor).add(rest, -1).add({.constant = -1}), bounds))) {
      return Division{Linear(parts.quotient).add({.constant = carry}), rest};
    }
  }
  return std::nullopt;
}

// By a divisor with symbols in it.
Division divide(const Linear& dividend, const Linear& divisor, const VariableBounds& bounds) {
  if (divisor.terms.empty()) {
    return divide(dividend, divisor.constant, bounds);
  }
  if (auto exact = divideExactly(dividend, divisor, bounds)) {
    return *exact;
  }
  // In two steps where the first is exact, as for a constant.
  if (const Term& only = divisor.terms[0];
      divisor.terms.size() == 1 && divisor.constant == 0 && only.coefficient > 0) {
    const auto inTwoSteps = [&](const Division& first, const Linear& factor, const Linear& rest) {
      const Division second = divide(first.quotient, rest, bounds);
      return Division{second.quotient, multiply(second.remainder, factor).add(first.remainder)};
    };
    if (const auto first =
            only.coefficient > 1 ? divideExactly(dividend, only.coefficient, bounds) : std::nullopt) {
      return inTwoSteps(*first, {.constant = only.coefficient}, atomic(only.atom));
    }
    for (const Expr& atom : factorsOf(only.atom)) {
      const Linear factor = atomic(atom);
      const Linear rest = divideTerms(divisor, factor).quotient;
      const auto first = divideExactly(dividend, factor, bounds);
      if (first && provesNonNegative(rest, bounds)) {
        return inTwoSteps(*first, factor, rest);
      }
    }
  }
  const Expr a = toExpr(dividend, bounds);
  const Expr b = toExpr(divisor, bounds);
  return {atomic(floorDiv(a, b)), atomic(floorMod(a, b))};
}

// One form for the sizes that operators compute in different ways: the dividend has no division of its own,
// and rounding up is not written as negation.
Linear divideSize(const Linear& dividend, int64_t divisor, const VariableBounds& bounds) {
  auto [whole, rest] = separateMultiples(dividend, divisor);
  if (rest.terms.empty()) {
    return whole;
  }
  if (std::ranges::all_of(rest.terms, [](const Term& term) { return term.coefficient < 0; })) {
    return whole - divideSize(-rest + (divisor - 1), divisor, bounds);
  }
  const int64_t factor = std::gcd(rest.commonFactor(), divisor);
  rest = withoutFactor(rest, factor);
  divisor /= factor;
  // (a // k + b) // n is (a + b * k) // (k * n), so a chain of strides stays one quotient.
  if (const Expr inner = quotientIn(rest); inner && fixedExtent(inner[1]) <= kLargestDivisor / divisor) {
    const int64_t k = fixedExtent(inner[1]);
    return whole + divideSize(termsOf(inner[0]) + (rest - atomic(inner)) * k, k * divisor, bounds);
  }
  if (provesNonNegative(-rest + (divisor - 1), bounds) && provesNonNegative(rest, bounds)) {
    return whole;
  }
  return whole + divide(rest, divisor, bounds).quotient;
}

Linear divideSize(const Linear& dividend, const Linear& divisor, const VariableBounds& bounds) {
  if (divisor.terms.empty()) {
    return divideSize(dividend, divisor.constant, bounds);
  }
  // Symbols may cancel where a number does not: (b * s) // (b * 4) is s // 4.
  const int64_t factor = std::gcd(divisor.commonFactor(), divisor.constant);
  const Division parts = divideTerms(dividend, withoutFactor(divisor, factor));
  return parts.remainder.isZero() ? divideSize(parts.quotient, factor, bounds)
                                  : divide(dividend, divisor, bounds).quotient;
}

bool contains(const Linear& sum, const Linear& part) {
  return std::ranges::all_of(part.terms, [&](const Term& term) {
    const auto same = std::ranges::find(sum.terms, term.atom, &Term::atom);
    return same != sum.terms.end() && same->coefficient == term.coefficient;
  });
}

// (x // n) * n + x % n is x, which is how merged axes become one index again.
void recombine(Linear& sum, const VariableBounds& bounds) {
  for (const Term& term : sum.terms) {
    if (term.atom->op != Op::FloorMod && term.atom->op != Op::Mul) {
      continue;
    }
    for (const Expr& remainder : factorsOf(term.atom)) {
      if (remainder->op != Op::FloorMod ||
          (remainder[1].asInteger().value_or(0) <= 0 && !hasSymbols(remainder[1]))) {
        continue;
      }
      const Linear weight = divideTerms({.terms = {term}}, atomic(remainder)).quotient;
      const Linear multiples =
          multiply(multiply(weight, linearize(remainder[1])), atomic(floorDiv(remainder[0], remainder[1])));
      if (contains(sum, multiples)) {
        const Linear whole = multiply(weight, linearize(remainder[0], bounds));
        sum.add(Linear(multiples).add(term), -1).add(whole);
        return recombine(sum, bounds);
      }
    }
  }
}

// Nothing if it stays an operation of its own.
std::optional<Linear> linearizeDivision(Op op, const Linear& a, const Linear& b,
                                        const VariableBounds& bounds) {
  const bool isQuotient = op == Op::FloorDiv || op == Op::Div;
  if (b.terms.empty() ? b.constant <= 0 : !hasSymbols(b)) {
    return std::nullopt;
  }
  if (op != Op::FloorDiv && op != Op::FloorMod &&
      !(provesNonNegative(a, bounds) && provesNonNegative(b, bounds))) {
    // The rounding does not matter where nothing is left over.
    const Division parts = b.terms.empty() ? separateMultiples(a, b.constant) : divideTerms(a, b);
    const bool isExact = hasSymbols(a) && parts.remainder.isZero();
    return isExact ? std::optional(isQuotient ? parts.quotient : Linear()) : std::nullopt;
  }
  if (isQuotient && isSize(a) && isSize(b)) {
    return divideSize(a, b, bounds);
  }
  const Division parts = divide(a, b, bounds);
  return isQuotient ? parts.quotient : parts.remainder;
}

// Adds `scale * expr`. Sums and multiples, which most indices are, need no forms in between. Without
// bounds, every other operation is an atom.
void accumulate(Linear& sum, const Expr& expr, int64_t scale, const VariableBounds* bounds) {
  const auto isNumber = [](const Expr& operand) { return operand->op == Op::Const && operand->isIndex; };
  if (isNumber(expr)) {
    sum.constant = narrowed(sum.constant + __int128{scale} * expr->value.integer);
  } else if (const Interval range =
                 bounds != nullptr && expr->op == Op::Var ? bounds->of(expr->name) : Interval{};
             range.isPoint()) {
    sum.constant = narrowed(sum.constant + __int128{scale} * range.low);
  } else if (expr->op == Op::Add || expr->op == Op::Sub) {
    accumulate(sum, expr[0], scale, bounds);
    accumulate(sum, expr[1], expr->op == Op::Add ? scale : -scale, bounds);
  } else if (expr->op == Op::Neg) {
    accumulate(sum, expr[0], -scale, bounds);
  } else if (expr->op == Op::Mul && isNumber(expr[1])) {
    accumulate(sum, expr[0], narrowed(__int128{scale} * expr[1]->value.integer), bounds);
  } else if (bounds != nullptr && isBinary(expr->op)) {
    sum.add(linearizeBinary(expr->op, linearize(expr[0], *bounds), linearize(expr[1], *bounds), *bounds),
            scale);
  } else {
    sum.add(Term{expr, scale});
  }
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
  } else if ((same->coefficient = narrowed(__int128{same->coefficient} + term.coefficient)) == 0) {
    terms.erase(same);
  }
  return *this;
}

Linear& Linear::add(const Linear& other, int64_t scale) {
  for (const Term& term : other.terms) {
    add(Term{term.atom, narrowed(__int128{term.coefficient} * scale)});
  }
  constant = narrowed(constant + __int128{other.constant} * scale);
  return *this;
}

int64_t Linear::commonFactor() const {
  int64_t factor = 0;
  for (const Term& term : terms) {
    factor = std::gcd(factor, term.coefficient);
  }
  return factor;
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

Linear linearizeBinary(Op op, Linear a, Linear b, const VariableBounds& bounds) {
  if (op == Op::Mul && (a.terms.empty() || b.terms.empty() || hasSymbols(a) || hasSymbols(b))) {
    return a.terms.empty() ? multiply(b, a) : multiply(a, b);
  }
  if (op == Op::Min || op == Op::Max) {
    const Linear excess = a - b;
    if (provesNonNegative(-excess, bounds)) {
      return op == Op::Min ? a : b;
    }
    if (provesNonNegative(excess, bounds)) {
      return op == Op::Min ? b : a;
    }
    if (isSize(a) && isSize(b)) {
      return extremeOfSizes(op, a, b, bounds);
    }
  }
  if (op == Op::Div || op == Op::Rem || op == Op::FloorDiv || op == Op::FloorMod) {
    if (auto divided = linearizeDivision(op, a, b, bounds)) {
      return *divided;
    }
  }
  const bool commutes = (op == Op::Min || op == Op::Max) && (hasSymbols(a) || hasSymbols(b));
  Expr first = toExpr(std::move(a), bounds);
  Expr second = toExpr(std::move(b), bounds);
  const auto rank = [](const Expr& operand) { return std::pair(operand->op == Op::Const, operand->hash); };
  if (commutes && rank(second) < rank(first)) {
    std::swap(first, second);
  }
  return atomic(binary(op, first, second));
}

Linear termsOf(const Expr& normal) {
  Linear sum;
  accumulate(sum, normal, 1, nullptr);
  return sum;
}

Linear withoutFactor(Linear linear, int64_t factor) {
  for (Term& term : linear.terms) {
    term.coefficient /= factor;
  }
  linear.constant = floorDiv(linear.constant, factor);
  return linear;
}

Linear linearize(const Expr& expr, const VariableBounds& bounds) {
  Linear sum;
  accumulate(sum, expr, 1, &bounds);
  recombine(sum, bounds);
  return sum;
}

Expr toExpr(Linear linear, const VariableBounds& bounds) {
  if (isSize(linear)) {
    return sizeToExpr(std::move(linear));
  }
  std::ranges::sort(linear.terms, {},
                    [&](const Term& t) { return std::pair(depthOf(t.atom, bounds), t.atom->hash); });
  Expr sum = 0;
  for (const Term& term : linear.terms) {
    sum = plus(sum, term.atom, term.coefficient);
  }
  return plus(sum, 1, linear.constant);
}

Interval boundsOf(const Linear& linear, const VariableBounds& bounds) {
  // A dimension may hold any i64, and the product saturates.
  Interval range = Interval{linear.constant, linear.constant} * Interval{1, 1};
  for (const Term& term : linear.terms) {
    range = range + boundsOf(term.atom, bounds) * Interval{term.coefficient, term.coefficient};
  }
  return range;
}

int depthOf(const Expr& expr, const VariableBounds& bounds) {
  int depth = expr->op == Op::Var ? bounds.depthOf(expr->name) : 0;
  for (const Expr& arg : expr->args) {
    depth = std::max(depth, depthOf(arg, bounds));
  }
  return depth;
}

}  // namespace hone
