#include "ops/element_wise.h"

#include <cctype>

#include "ops/half_precision.h"

namespace hone {
namespace {

using Elements = std::vector<Expr>;

// "LeakyRelu" gives "leaky_relu".
std::string stageNameOf(std::string_view op) {
  std::string name;
  for (size_t i = 0; i < op.size(); ++i) {
    if (i > 0 && std::isupper(op[i]) != 0 && std::islower(op[i - 1]) != 0) {
      name += '_';
    }
    name += static_cast<char>(std::tolower(op[i]));
  }
  return name;
}

template <Op kOp>
Expr applyUnary(const Elements& x, const Call&) {
  return unary(kOp, x[0]);
}

template <Op kOp>
Expr applyBinary(const Elements& x, const Call& call) {
  requireDomain(call.inputs, Domain::Any);
  return binary(kOp, x[0], x[1]);
}

template <Op kOp>
Expr applySwapped(const Elements& x, const Call&) {
  return binary(kOp, x[1], x[0]);
}

template <Op kOp>
Expr applyBitwise(const Elements& x, const Call&) {
  require(!isFloat(x[0]->type), "it needs integers, not {}", nameOf(x[0]->type));
  return binary(kOp, x[0], x[1]);
}

Expr bitShift(const Elements& x, const Call& call) {
  const std::string& direction = call.text("direction");
  require(direction == "LEFT" || direction == "RIGHT", "its direction is '{}', not LEFT or RIGHT", direction);
  return direction == "LEFT" ? applyBitwise<Op::ShiftLeft>(x, call) : applyBitwise<Op::ShiftRight>(x, call);
}

Expr bitwiseNot(const Elements& x, const Call& call) { return applyBitwise<Op::BitXor>({x[0], -1}, call); }

Expr modulo(const Elements& x, const Call& call) {
  const bool hasDividendsSign = call.integer("fmod") != 0;
  const DType type = x[0]->type;
  if (hasDividendsSign || !isFloat(type)) {
    return binary(hasDividendsSign ? Op::Rem : Op::FloorMod, x[0], x[1]);
  }
  const Expr rest = binary(Op::Rem, x[0], x[1]);
  const Expr isNegative = less(x[1], 0);
  return select(equal(rest, 0), select(isNegative, constant(type, -0.0), 0),
                select(equal(less(rest, 0), isNegative), rest, rest + x[1]));
}

// Only the powers of 0, 1 and -1 fit in 64 bits from here on.
constexpr int kExponentLimit = 64;

// By repeated squaring, so it wraps as a product would. A negative power is rounded toward zero.
Expr integerPower(const Expr& base, const Expr& exponent) {
  const Expr isModest = both(lessEqual(0, exponent), less(exponent, kExponentLimit));
  const Expr bits =
      cast(DType::Int32, select(isModest, exponent, binary(Op::BitAnd, exponent, 1) + (kExponentLimit - 2)));
  Expr result = constant(base->type, 1.0);
  Expr square = base;
  for (int bit = 1; bit < kExponentLimit; bit *= 2, square = square * square) {
    result = result * select(equal(binary(Op::BitAnd, bits, bit), 0), 1, square);
  }
  return select(either(lessEqual(0, exponent), equal(unary(Op::Abs, base), 1)), result, 0);
}

Expr power(const Elements& x, const Call&) {
  const DType type = x[0]->type;
  require(type != DType::Bool && x[1]->type != DType::Bool, "it needs numbers, not bool");
  if (isFloat(type)) {
    return binary(Op::Pow, x[0], cast(type, x[1]));
  }
  if (!isFloat(x[1]->type)) {
    return integerPower(x[0], x[1]);
  }
  const Expr whole = cast(DType::Int32, x[1]);
  const Expr real = binary(Op::Pow, cast(DType::Float64, x[0]), cast(DType::Float64, x[1]));
  return select(equal(cast(x[1]->type, whole), x[1]), integerPower(x[0], whole), cast(type, real));
}

// Pow(x, 0.5), which unlike the square root is +0 at -0, and infinity at minus infinity.
Expr halfPower(const Elements& x, const Call&) {
  const DType type = x[0]->type;
  return select(equal(x[0], constant(type, lowestOf(type))), constant(type, highestOf(type)),
                unary(Op::Abs, unary(Op::Sqrt, x[0])));
}

Expr errorFunction(const Elements& x, const Call&) {
  const DType type = x[0]->type;
  return cast(type, unary(Op::Erf, cast(isFloat(type) ? type : DType::Float64, x[0])));
}

Expr isInfinite(const Elements& x, const Call& call) {
  const auto detects = [&](const std::string& side, Scalar infinity) {
    return both(boolean(call.integer(side) != 0), equal(x[0], constant(x[0]->type, infinity)));
  };
  return either(detects("detect_negative", lowestOf(x[0]->type)),
                detects("detect_positive", highestOf(x[0]->type)));
}

Expr sign(const Elements& x, const Call&) {
  const DType type = x[0]->type;
  const Expr notPositive =
      isFloat(type) || isSigned(type) ? select(less(x[0], 0), constant(type, -1.0), x[0]) : x[0];
  return select(less(0, x[0]), constant(type, 1.0), notPositive);
}

Expr where(const Elements& x, const Call& call) {
  requireDomain(std::span(call.inputs).first(1), Domain::Bool);
  requireDomain(std::span(call.inputs).subspan(1), Domain::Any);
  return select(x[0], x[1], x[2]);
}

DType targetType(const Call& call) { return dtypeNamed(call.text("to")).value(); }

Expr roundToHalf(const Elements& x, const Call& call) {
  return cast(targetType(call), cast(dtypeNamed(call.text("half")).value(), x[0]));
}

Expr bitCast(const Elements& x, const Call& call) {
  const DType from = x[0]->type;
  const DType to = targetType(call);
  require(byteSize(from) == byteSize(to), "{} and {} differ in size", nameOf(from), nameOf(to));
  const Expr bits = isFloat(from) ? unary(Op::ToBits, x[0]) : cast(unsignedOfSize(byteSize(from)), x[0]);
  if (to == DType::BFloat16) {
    return cast(to, unary(Op::FromBits, binary(Op::Join, constant(DType::UInt16, Scalar{}), bits)));
  }
  return isFloat(to) ? unary(Op::FromBits, bits) : cast(to, bits);
}

}  // namespace

Operator elementWise(std::string_view name, size_t inputs, Domain domain, Formula formula, Traits traits) {
  const auto define = [domain, formula, stem = stageNameOf(name)](const Call& call) {
    if (domain != Domain::Any) {
      requireDomain(call.inputs, domain);
    }
    Shape shape;
    for (const Operand& input : call.inputs) {
      shape = broadcastShapes(shape, input.type.shape);
    }
    const std::vector<Axis> axes = call.stages.axesFor(shape);
    Elements elements;
    for (const Operand& input : call.inputs) {
      elements.push_back(input.broadcastAt(axes));
    }
    return call.stages.add(stem, axes, formula(elements, call));
  };
  return {name, Fusion::ElementWise, inputs, inputs, define, std::move(traits)};
}

std::vector<Operator> elementWiseOperators() {
  using enum Domain;
  using enum Trait;
  return {
      elementWise("Identity", 1, Any, [](auto& x, auto&) { return x[0]; }, {MovesElements}),
      elementWise("Cast", 1, Any, [](auto& x, auto& call) { return cast(targetType(call), x[0]); }),
      elementWise(kRoundToHalfOp, 1, Any, roundToHalf),
      elementWise("BitCast", 1, Any, bitCast),
      elementWise("OnesLike", 1, Any, [](auto&, auto& call) { return constant(targetType(call), 1.0); }),
      elementWise("Where", 3, Any, where),

      elementWise("Add", 2, Number, applyBinary<Op::Add>, {KeepsSign}),
      elementWise("Sub", 2, Number, applyBinary<Op::Sub>),
      elementWise("Mul", 2, Number, applyBinary<Op::Mul>, {KeepsSign}),
      elementWise("Div", 2, Number, applyBinary<Op::Div>),
      elementWise("Min", 2, Number, applyBinary<Op::Min>),
      elementWise("Max", 2, Number, applyBinary<Op::Max>),
      elementWise("Mod", 2, Number, modulo, {Jumps}),
      elementWise("Pow", 2, Any, power),
      elementWise("Neg", 1, Number, applyUnary<Op::Neg>),
      elementWise("Abs", 1, Number, applyUnary<Op::Abs>, {NeverNegative}),
      elementWise("Sign", 1, Number, sign, {Jumps}),

      elementWise("Reciprocal", 1, Float, [](auto& x, auto&) { return 1 / x[0]; }, {HasEdge}),
      elementWise("Sqrt", 1, Float, applyUnary<Op::Sqrt>, {HasEdge}),
      elementWise("HalfPower", 1, Float, halfPower, {HasEdge}),
      elementWise("Exp", 1, Float, applyUnary<Op::Exp>),
      elementWise("Log", 1, Float, applyUnary<Op::Log>, {HasEdge}),
      elementWise("Erf", 1, Number, errorFunction),
      elementWise("Expm1", 1, Float, applyUnary<Op::Expm1>),
      elementWise("Log1p", 1, Float, applyUnary<Op::Log1p>, {HasEdge}),
      elementWise("Sin", 1, Float, applyUnary<Op::Sin>),
      elementWise("Cos", 1, Float, applyUnary<Op::Cos>),
      elementWise("Tan", 1, Float, applyUnary<Op::Tan>),
      elementWise("Asin", 1, Float, applyUnary<Op::Asin>, {HasEdge}),
      elementWise("Acos", 1, Float, applyUnary<Op::Acos>, {HasEdge}),
      elementWise("Atan", 1, Float, applyUnary<Op::Atan>),
      elementWise("Sinh", 1, Float, applyUnary<Op::Sinh>),
      elementWise("Cosh", 1, Float, applyUnary<Op::Cosh>),
      elementWise("Asinh", 1, Float, applyUnary<Op::Asinh>),
      elementWise("Acosh", 1, Float, applyUnary<Op::Acosh>, {HasEdge}),
      elementWise("Atanh", 1, Float, applyUnary<Op::Atanh>, {HasEdge}),
      elementWise("Tanh", 1, Float, applyUnary<Op::Tanh>),
      elementWise("Floor", 1, Float, applyUnary<Op::Floor>, {Jumps}),
      elementWise("Ceil", 1, Float, applyUnary<Op::Ceil>, {Jumps}),
      elementWise("Round", 1, Float, applyUnary<Op::Round>, {Jumps}),

      elementWise("BitwiseAnd", 2, Number, applyBitwise<Op::BitAnd>),
      elementWise("BitwiseOr", 2, Number, applyBitwise<Op::BitOr>),
      elementWise("BitwiseXor", 2, Number, applyBitwise<Op::BitXor>),
      elementWise("BitwiseNot", 1, Number, bitwiseNot),
      elementWise("BitShift", 2, Number, bitShift),

      elementWise("IsNaN", 1, Float, [](auto& x, auto&) { return unary(Op::Not, equal(x[0], x[0])); }),
      elementWise("IsInf", 1, Float, isInfinite),
      elementWise("Equal", 2, Any, applyBinary<Op::Eq>),
      elementWise("Less", 2, Number, applyBinary<Op::Lt>),
      elementWise("LessOrEqual", 2, Number, applyBinary<Op::Le>),
      elementWise("Greater", 2, Number, applySwapped<Op::Lt>),
      elementWise("GreaterOrEqual", 2, Number, applySwapped<Op::Le>),
      elementWise("And", 2, Bool, applyBinary<Op::And>),
      elementWise("Or", 2, Bool, applyBinary<Op::Or>),
      elementWise("Xor", 2, Bool, [](auto& x, auto&) { return unary(Op::Not, equal(x[0], x[1])); }),
      elementWise("Not", 1, Bool, applyUnary<Op::Not>),
  };
}

}  // namespace hone
