#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "ops/element_wise.h"

namespace hone {
namespace {

using Elements = std::vector<Expr>;

Expr sigmoid(const Expr& x) { return 1 / (1 + unary(Op::Exp, -x)); }

// log(1 + exp(x)), written so that exp cannot overflow and the 1 cannot swallow it.
Expr softplus(const Expr& x) { return max(x, 0) + unary(Op::Log1p, unary(Op::Exp, -unary(Op::Abs, x))); }

// x tanh(softplus(x)), with one exponential and no logarithm.
Expr mish(const Expr& x) {
  constexpr int kFactorIsOne = 20;
  const Expr power = unary(Op::Exp, min(x, kFactorIsOne));
  const Expr excess = power * (power + 2);
  return x * (excess / (excess + 2));
}

Expr polynomial(std::span<const double> highestFirst, const Expr& x) {
  Expr sum = constant(x->type, highestFirst[0]);
  for (double coefficient : highestFirst.subspan(1)) {
    sum = sum * x + constant(x->type, coefficient);
  }
  return sum;
}

Expr leaky(const Expr& x, const Expr& slope) { return select(less(x, 0), x * slope, x); }

Expr elu(const Elements& x, const Call& call) {
  return select(less(x[0], 0), call.element("alpha") * unary(Op::Expm1, x[0]), x[0]);
}

Expr celu(const Elements& x, const Call& call) {
  const Expr alpha = call.element("alpha");
  return max(x[0], 0) + min(alpha * unary(Op::Expm1, x[0] / alpha), 0);
}

// x times the normal distribution, by way of its tail: 1 + erf(x) would lose most digits below -3.
Expr floatGelu(const Expr& x) {
  // The logarithm of the tail, highest power first. The tail's error is under 1e-7, and 0.02% down to 4.5.
  constexpr std::array kLogTail{-5.00141744e-07, 8.77697464e-06, -3.70059933e-05,
                                -0.00032462549,  0.00520102008,  -0.0365979162,
                                -0.318231078,    -0.797893239,   -0.693147032};
  constexpr int kNoTail = 8;
  // Only minus infinity leaves it infinite, and then gives NaN as the operator's own formula does.
  const Expr distance = unary(Op::Abs, min(x, kNoTail));
  const Expr logarithm = polynomial(kLogTail, distance);
  return max(x, 0) - distance * select(less(distance, kNoTail), unary(Op::Exp, logarithm), 0);
}

Expr gelu(const Elements& x, const Call& call) {
  const std::string& form = call.text("approximate");
  require(form == "none" || form == "tanh", "its attribute 'approximate' is '{}', not none or tanh", form);
  if (form == "none" && x[0]->type == DType::Float32) {
    return floatGelu(x[0]);
  }
  const auto real = [&](double value) { return constant(x[0]->type, value); };
  if (form == "none") {
    return x[0] * (unary(Op::Erf, x[0] * real(std::numbers::sqrt2 / 2)) * real(0.5) + real(0.5));
  }
  // (1 + tanh(u)) / 2 is the sigmoid of 2u, which does not cancel in the tail.
  const double slope = -2 * std::sqrt(2 / std::numbers::pi);
  return x[0] / (1 + unary(Op::Exp, x[0] * (x[0] * x[0] * real(0.044715 * slope) + real(slope))));
}

Expr shrink(const Elements& x, const Call& call) {
  const DType type = x[0]->type;
  const DType working = isFloat(type) ? type : DType::Float64;
  const Expr value = cast(working, x[0]);
  const Expr limit = elementOf(call.attributes, "lambd", working);
  const Expr bias = elementOf(call.attributes, "bias", working);
  const Expr shrunk =
      cast(type, select(less(value, -limit), value + bias, select(less(limit, value), value - bias, 0)));
  if (isFloat(type) || byteSize(type) < 8) {
    return shrunk;
  }
  // Where a double has too few bits, the bias is made whole in the direction of the result's rounding.
  const Expr whole = cast(type, cast(DType::Int64, unary(Op::Ceil, bias)));
  const Expr isLarge = less(max(max(limit, bias), constant(working, 0x1p40)), unary(Op::Abs, value));
  return select(isLarge, select(less(value, 0), x[0] + whole, x[0] - whole), shrunk);
}

Expr hardSigmoid(const Expr& x, const Expr& alpha, const Expr& beta) {
  return min(max(x * alpha + beta, 0), 1);
}

Expr hardSwish(const Elements& x, const Call&) {
  return x[0] * hardSigmoid(x[0], constant(x[0]->type, 1.0 / 6), constant(x[0]->type, 0.5));
}

Expr clip(const Elements& x, const Call& call) {
  const Expr raised = call.attributes.contains("min") ? max(x[0], call.element("min")) : x[0];
  return call.attributes.contains("max") ? min(raised, call.element("max")) : raised;
}

}  // namespace

std::vector<Operator> activationOperators() {
  using enum Domain;
  using enum Trait;
  return {
      elementWise("Relu", 1, Number, [](auto& x, auto&) { return max(x[0], 0); }),
      elementWise("LeakyRelu", 1, Float,
                  [](auto& x, auto& call) { return leaky(x[0], call.element("alpha")); }),
      elementWise("PRelu", 2, Number, [](auto& x, auto&) { return leaky(x[0], x[1]); }),
      elementWise("Clip", 1, Number, clip),
      elementWise("Elu", 1, Float, elu),
      elementWise("Celu", 1, Float, celu),
      elementWise("Gelu", 1, Float, gelu),
      elementWise("Shrink", 1, Number, shrink, {HasEdge}),
      elementWise("ThresholdedRelu", 1, Float,
                  [](auto& x, auto& call) { return select(less(call.element("alpha"), x[0]), x[0], 0); },
                  {HasEdge}),
      elementWise("Selu", 1, Float, [](auto& x, auto& call) { return call.element("gamma") * elu(x, call); }),
      elementWise("Sigmoid", 1, Float, [](auto& x, auto&) { return sigmoid(x[0]); }),
      elementWise("Swish", 1, Float,
                  [](auto& x, auto& call) { return x[0] * sigmoid(call.element("alpha") * x[0]); }),
      elementWise(
          "HardSigmoid", 1, Float,
          [](auto& x, auto& call) { return hardSigmoid(x[0], call.element("alpha"), call.element("beta")); }),
      elementWise("HardSwish", 1, Float, hardSwish),
      elementWise("Softplus", 1, Float, [](auto& x, auto&) { return softplus(x[0]); }),
      elementWise("Softsign", 1, Float, [](auto& x, auto&) { return x[0] / (1 + unary(Op::Abs, x[0])); }),
      elementWise("Mish", 1, Float, [](auto& x, auto&) { return mish(x[0]); }),
  };
}

}  // namespace hone
