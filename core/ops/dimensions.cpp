#include "ops/dimensions.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "expr/text.h"
#include "expr/traverse.h"
#include "ops/dimension_algebra.h"
#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {
namespace algebra {
namespace {

constexpr size_t kRememberedPolynomials = 4096;

bool holdsAnySize(DType type) { return type == DType::Int32 || type == DType::Int64; }

// The operands of a Min or Max, with those of a like one inside: max(max(a, b) + c, d) has a + c, b + c, d.
void collectChoices(Op op, const Polynomial& value, std::vector<Polynomial>& choices) {
  const auto isNested = [&](const auto& term) {
    return term.first.size() == 1 && term.first[0]->op == op && term.second == 1;
  };
  if (std::ranges::count_if(value.terms(), isNested) != 1) {
    choices.push_back(value);
    return;
  }
  const Expr atom = std::ranges::find_if(value.terms(), isNested)->first[0];
  for (const Expr& arg : atom->args) {
    collectChoices(op, value - Polynomial::ofAtom(atom) + polynomialOf(arg), choices);
  }
}

Polynomial extremeOf(Op op, const Polynomial& a, const Polynomial& b) {
  const auto beats = [op](const Polynomial& winner, const Polynomial& loser) {
    return isNonNegative(op == Op::Max ? winner - loser : loser - winner);
  };
  if (beats(a, b)) {
    return a;
  }
  if (beats(b, a)) {
    return b;
  }
  std::vector<Polynomial> choices;
  collectChoices(op, a, choices);
  collectChoices(op, b, choices);
  std::vector<Polynomial> kept;
  for (const Polynomial& choice : choices) {
    if (std::ranges::none_of(kept, [&](const Polynomial& other) { return beats(other, choice); })) {
      std::erase_if(kept, [&](const Polynomial& other) { return beats(choice, other); });
      kept.push_back(choice);
    }
  }
  if (kept.size() == 1) {
    return kept[0];
  }
  std::vector<Expr> operands;
  for (const Polynomial& choice : kept) {
    operands.push_back(choice.toExpr());
  }
  std::ranges::sort(operands, [](const Expr& x, const Expr& y) { return isSimpler(y, x); });
  return Polynomial::ofAtom(std::accumulate(operands.begin() + 1, operands.end(), operands[0],
                                            [op](const Expr& x, const Expr& y) { return binary(op, x, y); }));
}

// A term that is `sign` times a quotient by a constant; null if there is none.
Expr quotientTerm(const Polynomial& value, int64_t sign) {
  for (const auto& [monomial, coefficient] : value.terms()) {
    if (monomial.size() == 1 && coefficient == sign && monomial[0]->op == Op::FloorDiv &&
        monomial[0][1].asInteger().value_or(0) > 0) {
      return monomial[0];
    }
  }
  return {};
}

Polynomial floorByConstant(const Polynomial& dividend, int64_t divisor) {
  Polynomial whole = floorDiv(dividend.constantTerm(), divisor);
  Polynomial rest;
  for (const auto& [monomial, coefficient] : dividend.terms()) {
    if (!monomial.empty()) {
      coefficient % divisor == 0 ? whole.add(monomial, coefficient / divisor)
                                 : rest.add(monomial, coefficient);
    }
  }
  if (rest.asConstant()) {
    return whole;
  }
  const int64_t factor = std::gcd(rest.commonFactor(), divisor);
  rest = *rest.dividedExactlyBy(factor) + floorMod(dividend.constantTerm(), divisor) / factor;
  divisor /= factor;
  // (a // k + b) // n is (a + b * k) // (k * n), so a chain of strides stays one quotient.
  if (const Expr inner = quotientTerm(rest, 1); inner && inner[1]->value.integer <= kMaxDimension / divisor) {
    const int64_t innerDivisor = inner[1]->value.integer;
    return whole + floorByConstant(polynomialOf(inner[0]) + (rest - Polynomial::ofAtom(inner)) * innerDivisor,
                                   innerDivisor * divisor);
  }
  if (isNonNegative(rest) && isNonNegative(divisor - 1 - rest)) {
    return whole;
  }
  return whole + Polynomial::ofAtom(floorDiv(rest.toExpr(), divisor));
}

// The terms that add, and those that subtract.
std::pair<Expr, Expr> sidesOf(const Polynomial& difference) {
  Polynomial positive;
  for (const auto& [monomial, coefficient] : difference.terms()) {
    positive.add(monomial, std::max<int64_t>(coefficient, 0));
  }
  return {positive.toExpr(), (positive - difference).toExpr()};
}

Expr atLeastZero(const Polynomial& value) {
  if (isNonNegative(value)) {
    return boolean(true);
  }
  if (isNonNegative(-1 - value)) {
    return boolean(false);
  }
  if (const Expr quotient = quotientTerm(value, 1); quotient && value.terms().size() <= 2) {
    const Polynomial rest = value - Polynomial::ofAtom(quotient);
    if (rest.asConstant()) {
      return atLeastZero(polynomialOf(quotient[0]) + rest * quotient[1]->value.integer);
    }
  }
  const auto [high, low] = sidesOf(floorByConstant(value, value.commonFactor()));
  return lessEqual(low, high);
}

Expr isZero(const Polynomial& value) {
  if (isNonNegative(value - 1) || isNonNegative(-1 - value)) {
    return boolean(false);
  }
  if (isNonNegative(value) && isNonNegative(0 - value)) {
    return boolean(true);
  }
  const std::optional<Polynomial> reduced = value.dividedExactlyBy(value.commonFactor());
  if (!reduced) {
    return boolean(false);
  }
  const auto [a, b] = sidesOf(*reduced);
  return isSimpler(a, b) ? equal(b, a) : equal(a, b);
}

Polynomial widened(const Expr& expr) { return polynomialOf(cast(DType::Int64, expr)); }

bool comparesSizes(const Expr& condition) {
  return isComparison(condition->op) && holdsAnySize(condition[0]->type);
}

Expr canonicalCondition(const Expr& condition) {
  if (comparesSizes(condition)) {
    const Polynomial excess = widened(condition[1]) - widened(condition[0]);
    return condition->op == Op::Eq ? isZero(excess) : atLeastZero(excess - (condition->op == Op::Lt ? 1 : 0));
  }
  if (condition->op == Op::Cast && holdsAnySize(condition[0]->type)) {
    return unary(Op::Not, isZero(widened(condition[0])));
  }
  return mapArgs(condition,
                 [](const Expr& arg) { return arg->type == DType::Bool ? canonicalCondition(arg) : arg; });
}

// 1 where a canonical condition holds, and 0 elsewhere.
Polynomial indicatorOf(const Expr& condition) {
  const auto isPositive = [](const Polynomial& x) { return extremeOf(Op::Min, extremeOf(Op::Max, x, 0), 1); };
  if (comparesSizes(condition)) {
    const Polynomial excess = widened(condition[1]) - widened(condition[0]);
    return condition->op == Op::Eq ? 1 - isPositive(excess) - isPositive(0 - excess) : isPositive(excess + 1);
  }
  switch (condition->op) {
    case Op::Const:
      return condition->value.integer;
    case Op::Not:
      return 1 - indicatorOf(condition[0]);
    case Op::And:
    case Op::Or:
      return extremeOf(condition->op == Op::And ? Op::Min : Op::Max, indicatorOf(condition[0]),
                       indicatorOf(condition[1]));
    default:
      return Polynomial::ofAtom(cast(DType::Int64, condition));
  }
}

Polynomial convertCast(const Expr& expr) {
  const Expr& from = expr[0];
  if (from->type == DType::Bool) {
    return indicatorOf(canonicalCondition(from));
  }
  if (isFloat(from->type)) {
    return truncatedFloat(from).value_or(Polynomial::ofAtom(cast(DType::Int64, expr)));
  }
  return holdsAnySize(from->type) ? widened(from) : Polynomial::ofAtom(cast(DType::Int64, expr));
}

// `expr` is i64 or i32. Sizes fit in both, so the two are not told apart.
Polynomial convert(const Expr& expr) {
  const auto operand = [&](size_t position) { return widened(expr[position]); };
  switch (expr->op) {
    case Op::Cast:
      return expr[0]->type == DType::Int32 ? convert(expr[0]) : convertCast(expr);
    case Op::Select: {
      const Polynomial otherwise = operand(2);
      return otherwise + indicatorOf(canonicalCondition(expr[0])) * (operand(1) - otherwise);
    }
    case Op::Add:
      return operand(0) + operand(1);
    case Op::Sub:
      return operand(0) - operand(1);
    case Op::Mul:
      return operand(0) * operand(1);
    case Op::Neg:
      return 0 - operand(0);
    case Op::Abs:
      return extremeOf(Op::Max, operand(0), 0 - operand(0));
    case Op::Min:
    case Op::Max:
      return extremeOf(expr->op, operand(0), operand(1));
    case Op::Div:
      return truncatedQuotient(operand(0), operand(1));
    case Op::FloorDiv:
      return floorQuotient(operand(0), operand(1));
    case Op::Rem:
      return operand(0) - truncatedQuotient(operand(0), operand(1)) * operand(1);
    case Op::FloorMod:
      return operand(0) - floorQuotient(operand(0), operand(1)) * operand(1);
    default:
      return Polynomial::ofAtom(cast(DType::Int64, expr));
  }
}

}  // namespace

Polynomial polynomialOf(const Expr& expr) {
  if (const auto value = expr.asInteger()) {
    return *value;
  }
  // Proofs open the same atoms again and again, and every pass infers the same types.
  thread_local std::unordered_map<Expr, Polynomial, ExprHash> remembered;
  if (const auto found = remembered.find(expr); found != remembered.end()) {
    return found->second;
  }
  Polynomial result = convert(expr);
  if (remembered.size() >= kRememberedPolynomials) {
    remembered.clear();
  }
  remembered.emplace(expr, result);
  return result;
}

Polynomial floorQuotient(const Polynomial& dividend, const Polynomial& divisor) {
  if (const auto value = divisor.asConstant()) {
    return *value == 0  ? 0
           : *value > 0 ? floorByConstant(dividend, *value)
                        : floorByConstant(0 - dividend, -*value);
  }
  // Symbols may cancel where a number does not: (b * s) // (b * 4) is s // 4.
  const int64_t factor = std::gcd(divisor.commonFactor(), divisor.constantTerm());
  if (const auto quotient = dividend.dividedExactlyBy(*divisor.dividedExactlyBy(factor))) {
    return floorByConstant(*quotient, factor);
  }
  return Polynomial::ofAtom(floorDiv(dividend.toExpr(), divisor.toExpr()));
}

Polynomial truncatedQuotient(const Polynomial& dividend, const Polynomial& divisor) {
  if (const auto exact = dividend.dividedExactlyBy(divisor)) {
    return *exact;
  }
  if (isNonNegative(dividend) && isNonNegative(divisor)) {
    return floorQuotient(dividend, divisor);
  }
  return dividend.asConstant() && divisor.asConstant()
             ? polynomialOf(dividend.toExpr() / divisor.toExpr())
             : Polynomial::ofAtom(dividend.toExpr() / divisor.toExpr());
}

}  // namespace algebra

Expr canonical(const Expr& expr) {
  if (expr->args.empty()) {
    return expr;
  }
  return expr->type == DType::Bool ? algebra::canonicalCondition(expr) : algebra::polynomialOf(expr).toExpr();
}

Shape canonical(Shape shape) {
  for (Expr& dimension : shape) {
    dimension = canonical(dimension);
  }
  return shape;
}

bool isProvable(const Expr& condition) { return canonical(condition).asInteger() == 1; }

Expr countOf(std::span<const Expr> dimensions) {
  return canonical(std::accumulate(dimensions.begin(), dimensions.end(), Expr(1), std::multiplies<>()));
}

Expr divideUp(const Expr& dividend, const Expr& divisor) {
  return canonical(isProvable(lessEqual(0, divisor)) ? floorDiv(dividend + divisor - 1, divisor)
                                                     : -floorDiv(-dividend, divisor));
}

bool isSimpler(const Expr& a, const Expr& b) {
  const auto rank = [](const Expr& x) {
    return std::tuple(x->op != Op::Const, nodeCount(x), x->name, x->hash);
  };
  return rank(a) < rank(b);
}

bool hasNoElements(const Shape& shape) {
  return std::ranges::any_of(shape, [](const Expr& dimension) { return dimension.asInteger() == 0; });
}

int64_t constantExtent(const Expr& dimension, std::string_view role) {
  if (!dimension.asInteger()) {
    throw UserError(
        "{} must be known at compile time, but is {}. If an open dimension of an input decides it, fix that "
        "with --input-shapes",
        role, toText(dimension));
  }
  return *dimension.asInteger();
}

std::vector<int64_t> constantExtents(const Shape& shape, std::string_view role) {
  std::vector<int64_t> extents;
  for (const Expr& dimension : shape) {
    extents.push_back(constantExtent(dimension, role));
  }
  return extents;
}

}  // namespace hone
