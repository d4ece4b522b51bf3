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
    case Op::BitAnd: return "bit_and";
    case Op::BitOr: return "bit_or";
    case Op::BitXor: return "bit_xor";
    case Op::ShiftLeft: return "shift_left";
    case Op::ShiftRight: return "shift_right";
    case Op::Join: return "join";
    case Op::DotBytes: return "dot_u8i8";
    case Op::DotBytesSaturating: return "dot_u8i8_saturating";
    case Op::DotSignedBytes: return "dot_i8i8";
    case Op::DotShorts: return "dot_i16i16";
    case Op::DotBFloats: return "dot_bf16";
    case Op::And: return "&&";
    case Op::Or: return "||";
    case Op::Eq: return "==";
    case Op::Lt: return "<";
    case Op::Le: return "<=";
    case Op::Not: return "!";
    case Op::Abs: return "abs";
    case Op::ToBits: return "to_bits";
    case Op::WidenBytes: return "widen_bytes";
    case Op::FromBits: return "from_bits";
    case Op::Sqrt: return "sqrt";
    case Op::Exp: return "exp";
    case Op::Log: return "log";
    case Op::Erf: return "erf";
    case Op::Expm1: return "expm1";
    case Op::Log1p: return "log1p";
    case Op::Sin: return "sin";
    case Op::Cos: return "cos";
    case Op::Tan: return "tan";
    case Op::Asin: return "asin";
    case Op::Acos: return "acos";
    case Op::Atan: return "atan";
    case Op::Sinh: return "sinh";
    case Op::Cosh: return "cosh";
    case Op::Asinh: return "asinh";
    case Op::Acosh: return "acosh";
    case Op::Atanh: return "atanh";
    case Op::Tanh: return "tanh";
    case Op::Floor: return "floor";
    case Op::Ceil: return "ceil";
    case Op::Round: return "round";
  }
  // clang-format on
  return "";
}

}  // namespace hone
