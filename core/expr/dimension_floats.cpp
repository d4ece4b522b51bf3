// Exporters compute sizes in floats: floor(float(h) * 0.5). Sizes are taken to be below 2^24, where f32 holds
// each exactly. Sums and products with small multiples of 1/256 are then exact too, and one division cannot
// round across a whole number.

#include <cmath>

#include "expr/dimension_forms.h"

namespace hone::dimension_forms {
namespace {

constexpr int64_t kFinestFraction = 256;
constexpr double kLargestNumerator = 1 << 24;

struct Fraction {
  Linear numerator;
  Linear denominator{.constant = 1};
  bool isRounded = false;  // The float is only the nearest to it.
};

std::optional<Fraction> constantFraction(double value) {
  for (int64_t denominator = 1; denominator <= kFinestFraction; denominator *= 2) {
    const double numerator = value * static_cast<double>(denominator);
    if (std::abs(numerator) <= kLargestNumerator && numerator == std::floor(numerator)) {
      return Fraction{{.constant = static_cast<int64_t>(numerator)}, {.constant = denominator}};
    }
  }
  return std::nullopt;
}

std::optional<Fraction> combineFractions(Op op, const Fraction& a, const Fraction& b) {
  const Linear left = combine(Op::Mul, a.numerator, b.denominator);
  const Linear right = combine(Op::Mul, b.numerator, a.denominator);
  const Linear common = combine(Op::Mul, a.denominator, b.denominator);
  switch (op) {
    case Op::Add:
      return Fraction{left + right, common};
    case Op::Sub:
      return Fraction{left - right, common};
    case Op::Mul:
      return Fraction{combine(Op::Mul, a.numerator, b.numerator), common};
    case Op::Min:
    case Op::Max:
      return Fraction{combine(op, left, right), common};
    case Op::Div: {
      const int64_t divisor = right.terms.empty() ? right.constant : 0;
      return Fraction{left, right, divisor <= 0 || (divisor & (divisor - 1)) != 0};
    }
    default:
      return std::nullopt;
  }
}

std::optional<Fraction> fractionOf(const Expr& expr) {
  if (isHalfFloat(expr->type)) {
    return std::nullopt;
  }
  if (expr->op == Op::Const) {
    return constantFraction(expr->value.real);
  }
  if (expr->op == Op::Cast && !isFloat(expr[0]->type)) {
    return Fraction{formOf(expr[0])};
  }
  const bool isArithmetic = expr->op == Op::Cast || isUnary(expr->op) || isBinary(expr->op);
  std::optional<Fraction> a = isArithmetic ? fractionOf(expr[0]) : std::nullopt;
  if (!a || expr->op == Op::Cast) {
    return a;
  }
  if (expr->op == Op::Neg) {
    return Fraction{-a->numerator, a->denominator, a->isRounded};
  }
  if (expr->op == Op::Floor) {
    return Fraction{combine(Op::FloorDiv, a->numerator, a->denominator)};
  }
  if (expr->op == Op::Ceil) {
    const bool isPositive = a->denominator.terms.empty() && a->denominator.constant > 0;
    return Fraction{isPositive ? combine(Op::FloorDiv, a->numerator + a->denominator - 1, a->denominator)
                               : -combine(Op::FloorDiv, -a->numerator, a->denominator)};
  }
  const std::optional<Fraction> b = isBinary(expr->op) ? fractionOf(expr[1]) : std::nullopt;
  return b && !a->isRounded && !b->isRounded ? combineFractions(expr->op, *a, *b) : std::nullopt;
}

}  // namespace

std::optional<Linear> truncatedFloat(const Expr& expr) {
  const std::optional<Fraction> fraction = fractionOf(expr);
  return fraction ? std::optional(combine(Op::Div, fraction->numerator, fraction->denominator))
                  : std::nullopt;
}

}  // namespace hone::dimension_forms
