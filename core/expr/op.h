#pragma once

#include <cstdint>
#include <string_view>

namespace hone {

enum class Op : uint8_t {
  Const,
  Var,        // An i64 index.
  Load,       // name[args...]
  Cast,       // To the expression's type.
  Select,     // args: condition, then, else. The branch not taken reads no memory.
  Ramp,       // Lane i is args[0] + i * args[1].
  Broadcast,  // Every lane is args[0].
  // Two operands of one type. Integer division by zero gives 0.
  Add,
  Sub,
  Mul,
  Div,       // Integers round toward zero.
  Rem,       // Has the dividend's sign.
  FloorDiv,  // Integers only.
  FloorMod,  // Integers only; has the divisor's sign.
  Min,       // NaN wins, as in Max.
  Max,
  Pow,     // Floats only.
  BitAnd,  // Integers only, as far as ShiftRight.
  BitOr,
  BitXor,
  ShiftLeft,  // A shift by the type's width or more, or by a negative count, shifts every bit out.
  ShiftRight,
  Join,  // Unsigned; gives the type of twice the width, with the first operand in its low half.
  // Each takes two u32 as lists of narrow numbers, and gives the sum of their products, as an i32.
  DotBytes,            // Four u8 by four i8.
  DotBytesSaturating,  // Likewise, but each half's sum is clamped to an i16.
  DotSignedBytes,      // Four i8 by four i8.
  DotShorts,           // Two i16 by two i16.
  DotBFloats,          // Two bf16 by two bf16, which give an f32.
  And,                 // Bool only, as are Or and Not.
  Or,
  // Two operands, giving bool.
  Eq,
  Lt,
  Le,
  // One operand.
  Not,
  Neg,
  Abs,
  WidenBytes,  // From a u16 that holds two i8 to a u32 that holds them as i16.
  // One operand, whose bits become another type of its width.
  ToBits,    // From a float to an unsigned integer.
  FromBits,  // And back.
  // One float operand.
  Sqrt,
  Exp,
  Log,
  Erf,
  Expm1,
  Log1p,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Asinh,
  Acosh,
  Atanh,
  Tanh,
  Floor,
  Ceil,
  Round,  // Halves go to even.
};

constexpr bool isBinary(Op op) { return op >= Op::Add && op <= Op::Le; }
constexpr bool isComparison(Op op) { return op >= Op::Eq && op <= Op::Le; }
constexpr bool isBitwise(Op op) { return op >= Op::BitAnd && op <= Op::ShiftRight; }
constexpr bool isDot(Op op) { return op >= Op::DotBytes && op <= Op::DotBFloats; }
constexpr bool isUnary(Op op) { return op >= Op::Not; }
constexpr bool isTranscendental(Op op) { return op == Op::Pow || (op >= Op::Exp && op <= Op::Tanh); }

// How the text forms write it: an infix or prefix symbol, or a function's name.
std::string_view spellingOf(Op op);

}  // namespace hone
