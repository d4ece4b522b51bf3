// Exporters compute sizes in floats: floor(float(h) * 0.5). Sizes are taken to be below 2^24, where f32 holds
// each exactly. Sums and products with small multiples of 1/256 are then exact too, and one division cannot
// round across a whole number.

#include <cmath>

#include "ops/dimension_algebra.h"

namespace hone::algebra {
namespace {

constexpr int64_t kFinestFraction = 256;
constexpr double kLargestNumerator = 1 << 24;

struct Fraction {
  Polynomial numerator;
  Polynomial denominator = 1;
  bool isRounded = false;  // The float is only the nearest to it.
};

std::optional<Fraction> constantFraction(double value) {
  for (int64_t denominator = 1; denominator <= kFinestFraction; denominator *= 2) {
    const double numerator = value * static_cast<double>(denominator);
    if (std::abs(numerator) <= kLargestNumerator && numerator == std::floor(numerator)) {
      return Fraction{static_cast<int64_t>(numerator), denominator};
    }
  }
  return std::nullopt;
}

std::optional<Fraction> combine(Op op, const Fraction& a, const Fraction& b) {
  const Polynomial left = a.numerator * b.denominator;
  const Polynomial right = b.numerator * a.denominator;
  const Polynomial common = a.denominator * b.denominator;
  switch (op) {
    case Op::Add:
      return Fraction{left + right, common};
    case Op::Sub:
      return Fraction{left - right, common};
    case Op::Mul:
      return Fraction{a.numerator * b.numerator, common};
    case Op::Min:
    case Op::Max:
      return Fraction{polynomialOf(binary(op, left.toExpr(), right.toExpr())), common};
    case Op::Div: {
      const int64_t divisor = right.asConstant().value_or(0);
      return Fraction{left, right, divisor <= 0 || (divisor & (divisor - 1)) != 0};
    }
    default:
      return std::nullopt;
  }
}

std::optional<Fraction> fractionOf(const Expr& expr) {
  if (expr->type == DType::Float16) {
    return std::nullopt;
  }
  if (expr->op == Op::Const) {
    return constantFraction(expr->value.real);
  }
  if (expr->op == Op::Cast && !isFloat(expr[0]->type)) {
    return Fraction{polynomialOf(cast(DType::Int64, expr[0]))};
  }
  const bool isArithmetic = expr->op == Op::Cast || isUnary(expr->op) || isBinary(expr->op);
  std::optional<Fraction> a = isArithmetic ? fractionOf(expr[0]) : std::nullopt;
  if (!a || expr->op == Op::Cast) {
    return a;
  }
  if (expr->op == Op::Neg) {
    return Fraction{0 - a->numerator, a->denominator, a->isRounded};
  }
  if (expr->op == Op::Floor) {
    return Fraction{floorQuotient(a->numerator, a->denominator)};
  }
  if (expr->op == Op::Ceil) {
    const bool isPositive = a->denominator.asConstant().value_or(0) > 0;
    return Fraction{isPositive ? floorQuotient(a->numerator + a->denominator - 1, a->denominator)
                               : 0 - floorQuotient(0 - a->numerator, a->denominator)};
  }
  const std::optional<Fraction> b = isBinary(expr->op) ? fractionOf(expr[1]) : std::nullopt;
  return b && !a->isRounded && !b->isRounded ? combine(expr->op, *a, *b) : std::nullopt;
}

}  // namespace

std::optional<Polynomial> truncatedFloat(const Expr& expr) {
  const std::optional<Fraction> fraction = fractionOf(expr);
  return fraction ? std::optional(truncatedQuotient(fraction->numerator, fraction->denominator))
                  : std::nullopt;
}

}  // namespace hone::algebra
