#include "expr/op.h"

namespace hone {

std::string_view spellingOf(Op op) {
  // clang-format off
  switch (op) {
    case Op::Const: case Op::Var: case Op::Load: case Op::Cast: return "";
    case Op::Select: return "select";
    case Op::Ramp: return "ramp";
    case Op::Broadcast: return "broadcast";
    case Op::Add: return "+";
    case Op::Sub: case Op::Neg: return "-";
    case Op::Mul: return "*";
    case Op::Div: return "/";
    case Op::Rem: return "rem";
    case Op::FloorDiv: return "//";
    case Op::FloorMod: return "%";
    case Op::Min: return "min";
    case Op::Max: return "max";
    case Op::Pow: return "pow";
    case Op::And: return "&&";
    case Op::Or: return "||";
    case Op::Eq: return "==";
    case Op::Lt: return "<";
    case Op::Le: return "<=";
    case Op::Not: return "!";
    case Op::Abs: return "abs";
    case Op::Sqrt: return "sqrt";
    case Op::Exp: return "exp";
    case Op::Log: return "log";
    case Op::Tanh: return "tanh";
    case Op::Floor: return "floor";
    case Op::Ceil: return "ceil";
    case Op::Round: return "round";
  }
  // clang-format on
  return "";
}

}  // namespace hone
