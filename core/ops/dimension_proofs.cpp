// Shows that a polynomial is never negative: by the ranges of its atoms, and else by opening one of them.

#include <algorithm>
#include <cmath>

#include "ops/dimension_algebra.h"
#include "ops/dimensions.h"

namespace hone::algebra {
namespace {

constexpr int kMaxOpenings = 24;

// A long double holds every i64 exactly.
struct Range {
  long double low = 0;
  long double high = 0;
};

constexpr Range kAnyInteger{-0x1p63L, 0x1p63L};

Range operator*(Range a, Range b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

Range rangeOf(const Expr& expr) {
  if (const auto value = expr.asInteger()) {
    return {static_cast<long double>(*value), static_cast<long double>(*value)};
  }
  if (isSymbol(expr)) {
    return {0, kMaxDimension};
  }
  if (!isBinary(expr->op)) {
    return kAnyInteger;
  }
  const Range a = rangeOf(expr[0]);
  const Range b = rangeOf(expr[1]);
  switch (expr->op) {
    case Op::Add:
      return {a.low + b.low, a.high + b.high};
    case Op::Sub:
      return {a.low - b.high, a.high - b.low};
    case Op::Mul:
      return a * b;
    case Op::Min:
      return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max:
      return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::Div:
    case Op::FloorDiv:
      if (b.low == b.high && b.low > 0) {
        const auto divided = [&](long double x) {
          return expr->op == Op::Div ? std::trunc(x / b.low) : std::floor(x / b.low);
        };
        return {divided(a.low), divided(a.high)};
      }
      return a.low >= 0 && b.low >= 0 ? Range{0, a.high} : kAnyInteger;
    default:
      return kAnyInteger;
  }
}

long double lowestValue(const Polynomial& value) {
  long double low = 0;
  for (const auto& [monomial, coefficient] : value.terms()) {
    Range term{static_cast<long double>(coefficient), static_cast<long double>(coefficient)};
    for (const Expr& atom : monomial) {
      term = term * rangeOf(atom);
    }
    low += term.low;
  }
  return low;
}

bool isModest(const Polynomial& value) {
  return std::ranges::all_of(value.terms(), [](const auto& term) { return std::abs(term.second) < 1 << 30; });
}

// A shortcut: most questions that have no proof fail at the typical shape already.
bool isTypicallyNegative(const Polynomial& value) {
  const Expr typical = bindSymbols(value.toExpr());
  return typical.asInteger().value_or(0) < 0;
}

bool prove(const Polynomial& value, int& openingsLeft) {
  if (lowestValue(value) >= 0) {
    return true;
  }
  // The tallest atom, as it may hold the others.
  const Polynomial::Terms::value_type* chosen = nullptr;
  for (const auto& term : value.terms()) {
    if (term.first.size() == 1 &&
        term.first[0]->height > (chosen != nullptr ? chosen->first[0]->height : 1)) {
      chosen = &term;
    }
  }
  if (chosen == nullptr || openingsLeft-- <= 0 || !isModest(value) || isTypicallyNegative(value)) {
    return false;
  }
  const Expr& atom = chosen->first[0];
  const int64_t coefficient = chosen->second;
  const Polynomial rest = value - Polynomial::ofAtom(atom) * coefficient;
  if ((atom->op == Op::Min || atom->op == Op::Max) && atom->isIndex) {
    const auto holdsFor = [&](const Expr& arg) {
      return prove(rest + polynomialOf(arg) * coefficient, openingsLeft);
    };
    return (atom->op == Op::Max) == (coefficient > 0) ? std::ranges::any_of(atom->args, holdsFor)
                                                      : std::ranges::all_of(atom->args, holdsFor);
  }
  const int64_t divisor = atom->op == Op::FloorDiv ? atom[1].asInteger().value_or(0) : 0;
  if (divisor <= 0 || divisor > kMaxDimension) {
    return false;
  }
  // (a // k) * k lies between a - k + 1 and a; and a multiple of k that is above -k is not negative.
  const Polynomial multiple = polynomialOf(atom[0]) - (coefficient > 0 ? divisor - 1 : 0);
  return isModest(multiple) && prove(rest * divisor + multiple * coefficient + (divisor - 1), openingsLeft);
}

}  // namespace

bool isNonNegative(const Polynomial& value) {
  int openingsLeft = kMaxOpenings;
  return prove(value, openingsLeft);
}

}  // namespace hone::algebra
