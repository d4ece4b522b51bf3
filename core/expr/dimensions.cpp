// Dimensions have the normal form of every index (linear.h). What is particular to them is here: models
// compute them with choices, casts and floats, which all become index arithmetic first.

#include "expr/dimensions.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "expr/compare.h"
#include "expr/dimension_forms.h"
#include "expr/polynomial.h"
#include "expr/text.h"
#include "expr/traverse.h"
#include "support/error.h"

namespace hone {
namespace dimension_forms {
namespace {

constexpr size_t kRememberedForms = 4096;
constexpr size_t kMaxTerms = 256;
constexpr size_t kMaxDegree = 32;

bool holdsAnySize(DType type) { return type == DType::Int32 || type == DType::Int64; }

bool comparesSizes(const Expr& condition) {
  return isComparison(condition->op) && holdsAnySize(condition[0]->type);
}

Linear opaque(const Expr& expr) { return {{{cast(DType::Int64, expr), 1}}}; }

VariableBounds symbolBounds(const Linear& a, const Linear& b = {}) {
  std::vector<Expr> symbols;
  for (const Linear* form : {&a, &b}) {
    std::ranges::for_each(form->terms, [&](const Term& term) { collectSymbols(term.atom, symbols); });
  }
  VariableBounds bounds;
  std::ranges::for_each(symbols,
                        [&](const Expr& symbol) { bounds.narrow(symbol->name, {0, kMaxDimension}); });
  return bounds;
}

// A search for a proof follows the order of the terms, and equal sizes must fare alike.
Linear inOrder(Linear form) {
  std::ranges::sort(form.terms, precedes, &Term::atom);
  return form;
}

Linear modestProduct(const Linear& a, const Linear& b) {
  const auto isTooLong = [](const Term& term) { return factorsOf(term.atom).size() > kMaxDegree; };
  // The limit is against growth. A long sum times one term is no longer than it was.
  const size_t mostTerms = std::max({kMaxTerms, a.terms.size() + 1, b.terms.size() + 1});
  if (a.terms.size() * b.terms.size() <= mostTerms * kMaxDegree) {
    if (Linear product = multiply(a, b);
        product.terms.size() <= mostTerms && std::ranges::none_of(product.terms, isTooLong)) {
      return product;
    }
  }
  throw UserError("arithmetic on open dimensions is past the limit of {} terms of degree {}", kMaxTerms,
                  kMaxDegree);
}

Expr canonicalCondition(const Expr& condition) {
  const auto compare = [](Op op, const Linear& difference) {
    return compareWithZero(op, inOrder(difference), symbolBounds(difference));
  };
  if (comparesSizes(condition)) {
    return compare(condition->op, formOf(condition[0]) - formOf(condition[1]));
  }
  if (condition->op == Op::Cast && holdsAnySize(condition[0]->type)) {
    return unary(Op::Not, compare(Op::Eq, formOf(condition[0])));
  }
  return mapArgs(condition,
                 [](const Expr& arg) { return arg->type == DType::Bool ? canonicalCondition(arg) : arg; });
}

// 1 where a canonical condition holds, and 0 elsewhere.
Linear indicatorOf(const Expr& condition) {
  const auto isPositive = [](const Linear& x) {
    return combine(Op::Min, combine(Op::Max, x, {}), {.constant = 1});
  };
  if (comparesSizes(condition)) {
    const Linear excess = formOf(condition[1]) - formOf(condition[0]);
    return condition->op == Op::Eq ? -isPositive(excess) - isPositive(-excess) + 1
                                   : isPositive(excess + (condition->op == Op::Le ? 1 : 0));
  }
  switch (condition->op) {
    case Op::Const:
      return {.constant = condition->value.integer};
    case Op::Not:
      return -indicatorOf(condition[0]) + 1;
    case Op::And:
    case Op::Or:
      return combine(condition->op == Op::And ? Op::Min : Op::Max, indicatorOf(condition[0]),
                     indicatorOf(condition[1]));
    default:
      return opaque(condition);
  }
}

Linear convertCast(const Expr& expr) {
  const Expr& from = expr[0];
  if (isFloat(from->type)) {
    return truncatedFloat(from).value_or(opaque(expr));
  }
  return from->type == DType::Bool || holdsAnySize(from->type) ? formOf(from) : opaque(expr);
}

// Sizes fit in both i32 and i64, so the two are not told apart.
Linear convert(const Expr& expr) {
  if (!holdsAnySize(expr->type)) {
    return expr->type == DType::Bool ? indicatorOf(canonicalCondition(expr)) : opaque(expr);
  }
  const auto operand = [&](size_t position) { return formOf(expr[position]); };
  switch (expr->op) {
    case Op::Cast:
      return convertCast(expr);
    case Op::Select:
      return operand(2) + combine(Op::Mul, operand(0), operand(1) - operand(2));
    case Op::Add:
      return operand(0) + operand(1);
    case Op::Sub:
      return operand(0) - operand(1);
    case Op::Neg:
      return -operand(0);
    case Op::Abs:
      return combine(Op::Max, operand(0), -operand(0));
    case Op::Mul:
    case Op::Min:
    case Op::Max:
    case Op::Div:
    case Op::FloorDiv:
      return combine(expr->op, operand(0), operand(1));
    case Op::Rem:
    case Op::FloorMod: {
      // Then `a - a % k` and `a // k * k` are one size.
      const Linear quotient = combine(expr->op == Op::Rem ? Op::Div : Op::FloorDiv, operand(0), operand(1));
      return operand(0) - combine(Op::Mul, quotient, operand(1));
    }
    default:
      return opaque(expr);
  }
}

}  // namespace

Linear formOf(const Expr& integer) {
  if (const auto value = integer.asInteger()) {
    return {.constant = narrowed(*value)};
  }
  // Every pass infers the same types again.
  thread_local std::unordered_map<Expr, Linear, ExprHash> remembered;
  if (const auto found = remembered.find(integer); found != remembered.end()) {
    return found->second;
  }
  Linear result = convert(integer);
  if (remembered.size() >= kRememberedForms) {
    remembered.clear();
  }
  remembered.emplace(integer, result);
  return result;
}

Linear combine(Op op, const Linear& a, const Linear& b) {
  if (op == Op::Mul) {
    return modestProduct(a, b);
  }
  if ((op == Op::Div || op == Op::FloorDiv) && b.terms.empty() && b.constant <= 0) {
    return b.constant == 0 ? Linear() : combine(op, -a, -b);
  }
  return linearizeBinary(op, inOrder(a), inOrder(b), symbolBounds(a, b));
}

}  // namespace dimension_forms

Expr canonical(const Expr& expr) {
  if (expr->args.empty()) {
    return expr;
  }
  return expr->type == DType::Bool ? dimension_forms::canonicalCondition(expr)
                                   : toExpr(dimension_forms::formOf(expr), {});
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
