#include "ops/element_wise.h"

#include <cctype>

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

Expr modulo(const Elements& x, const Call& call) {
  const bool hasDividendsSign = call.integer("fmod") != 0;
  require(hasDividendsSign || !isFloat(x[0]->type), "floats are supported only with fmod=1");
  return binary(hasDividendsSign ? Op::Rem : Op::FloorMod, x[0], x[1]);
}

Expr power(const Elements& x, const Call&) {
  const DType type = x[0]->type;
  require(type != DType::Bool && x[1]->type != DType::Bool, "it needs numbers, not bool");
  const DType working = isFloat(type) ? type : DType::Float64;
  return cast(type, binary(Op::Pow, cast(working, x[0]), cast(working, x[1])));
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

Expr castTo(const Elements& x, const Call& call) { return cast(dtypeNamed(call.text("to")).value(), x[0]); }

}  // namespace

Operator elementWise(std::string_view name, size_t inputs, Domain domain, Formula formula) {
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
  return {name, Fusion::ElementWise, inputs, inputs, define};
}

std::vector<Operator> elementWiseOperators() {
  using enum Domain;
  return {
      elementWise("Identity", 1, Any, [](auto& x, auto&) { return x[0]; }),
      elementWise("Cast", 1, Any, castTo),
      elementWise("Where", 3, Any, where),

      elementWise("Add", 2, Number, applyBinary<Op::Add>),
      elementWise("Sub", 2, Number, applyBinary<Op::Sub>),
      elementWise("Mul", 2, Number, applyBinary<Op::Mul>),
      elementWise("Div", 2, Number, applyBinary<Op::Div>),
      elementWise("Min", 2, Number, applyBinary<Op::Min>),
      elementWise("Max", 2, Number, applyBinary<Op::Max>),
      elementWise("Mod", 2, Number, modulo),
      elementWise("Pow", 2, Any, power),
      elementWise("Neg", 1, Number, applyUnary<Op::Neg>),
      elementWise("Abs", 1, Number, applyUnary<Op::Abs>),
      elementWise("Sign", 1, Number, sign),

      elementWise("Reciprocal", 1, Float, [](auto& x, auto&) { return 1 / x[0]; }),
      elementWise("Sqrt", 1, Float, applyUnary<Op::Sqrt>),
      elementWise("Exp", 1, Float, applyUnary<Op::Exp>),
      elementWise("Log", 1, Float, applyUnary<Op::Log>),
      elementWise("Tanh", 1, Float, applyUnary<Op::Tanh>),
      elementWise("Floor", 1, Float, applyUnary<Op::Floor>),
      elementWise("Ceil", 1, Float, applyUnary<Op::Ceil>),
      elementWise("Round", 1, Float, applyUnary<Op::Round>),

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
