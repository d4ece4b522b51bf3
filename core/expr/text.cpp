#include "expr/text.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace hone {
namespace {

constexpr int kPrefixPrecedence = 6;

std::string constantText(DType type, Scalar value) {
  if (type == DType::Bool) {
    return value.integer != 0 ? "true" : "false";
  }
  if (type == DType::UInt64) {
    return fmt::format("{}u64", static_cast<uint64_t>(value.integer));
  }
  if (!isFloat(type)) {
    return fmt::format("{}{}", value.integer, type == DType::Int64 ? "" : nameOf(type));
  }
  if (std::isnan(value.real) &&
      std::bit_cast<uint64_t>(std::fabs(value.real)) != std::bit_cast<uint64_t>(std::nan(""))) {
    if (type == DType::BFloat16) {  // Sixteen bits would read back as a float16.
      return fmt::format("{}({})", nameOf(type), constantText(DType::Float32, value));
    }
    return fmt::format("{}({})", spellingOf(Op::FromBits),
                       constantText(resultTypeOf(Op::ToBits, type), applyOp(Op::ToBits, type, value)));
  }
  // fmt gives the shortest digits that read back as the same value.
  std::string digits = type != DType::Float64 ? fmt::format("{}", static_cast<float>(value.real))
                                              : fmt::format("{}", value.real);
  if (!std::isfinite(value.real)) {
    return type == DType::Float32 ? digits : fmt::format("{}({})", nameOf(type), digits);
  }
  if (digits.find_first_of(".e") == std::string::npos) {
    digits += ".0";
  }
  return type == DType::Float32 ? digits : digits + std::string(nameOf(type));
}

std::string listText(const std::vector<Expr>& items) {
  std::string text;
  for (const Expr& item : items) {
    text += (text.empty() ? "" : ", ") + toText(item);
  }
  return text;
}

std::string operandText(const Expr& operand, int weakestAllowed) {
  const int precedence = precedenceOf(operand->op);
  return precedence != 0 && precedence < weakestAllowed ? "(" + toText(operand) + ")" : toText(operand);
}

}  // namespace

int precedenceOf(Op op) {
  // clang-format off
  switch (op) {
    case Op::Or: return 1;
    case Op::And: return 2;
    case Op::Eq: case Op::Lt: case Op::Le: return 3;
    case Op::Add: case Op::Sub: return 4;
    case Op::Mul: case Op::Div: case Op::FloorDiv: case Op::FloorMod: return 5;
    default: return 0;
  }
  // clang-format on
}

std::string toText(const Expr& expr) {
  const std::string_view spelling = spellingOf(expr->op);
  if (const int precedence = precedenceOf(expr->op)) {
    return fmt::format("{} {} {}", operandText(expr[0], precedence), spelling,
                       operandText(expr[1], precedence + 1));
  }
  switch (expr->op) {
    case Op::Const:
      return constantText(expr->type, expr->value);
    case Op::Var:
      return expr->name;
    case Op::Load:
      return expr->name + toText(expr->args);
    case Op::Cast:
      return fmt::format("{}({})", nameOf(expr->type), toText(expr[0]));
    case Op::Neg:
    case Op::Not:
      return fmt::format("{}{}", spelling, operandText(expr[0], kPrefixPrecedence));
    case Op::Ramp:
    case Op::Broadcast:
      return fmt::format("{}({}, {})", spelling, listText(expr->args), expr->lanes);
    default:
      return fmt::format("{}({})", spelling, listText(expr->args));
  }
}

std::string toText(const Shape& shape) { return "[" + listText(shape) + "]"; }

}  // namespace hone
