#include <algorithm>
#include <array>
#include <cmath>

#include "expr/text.h"
#include "ops/operator.h"

namespace hone {
namespace {

Expr commonDepth(const Call& call, const Expr& left, const Expr& right) {
  return call.stages.requireEqual(
      left, right,
      fmt::format("it cannot multiply {} by {}", toText(call.inputs[0].type.shape),
                  toText(call.inputs[1].type.shape)));
}

Operand defineGemm(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  const Operand& a = call.inputs[0];
  const Operand& b = call.inputs[1];
  require(a.rank() == 2 && b.rank() == 2, "it needs two matrices, not {} and {}", toText(a.type.shape),
          toText(b.type.shape));
  const bool transposesA = call.integer("transA") != 0;
  const bool transposesB = call.integer("transB") != 0;
  const Axis depth{"k",
                   commonDepth(call, a.type.shape[transposesA ? 0 : 1], b.type.shape[transposesB ? 1 : 0])};

  require(isFloat(a.dtype()) || std::ranges::all_of(std::array{"alpha", "beta"},
                                                    [&](const char* name) {
                                                      return std::trunc(realOf(call.attributes, name)) ==
                                                             realOf(call.attributes, name);
                                                    }),
          "on integers, its alpha and beta must be whole numbers");

  const std::vector<Axis> axes =
      plainAxes({a.type.shape[transposesA ? 1 : 0], b.type.shape[transposesB ? 0 : 1]});
  const Expr i = axes[0].index();
  const Expr j = axes[1].index();
  const Expr k = depth.index();
  Operand result =
      call.stages.addReduction("gemm", axes, Reducer::Sum, {depth},
                               (transposesA ? a({k, i}) : a({i, k})) * (transposesB ? b({j, k}) : b({k, j})));
  if (realOf(call.attributes, "alpha") != 1) {
    result = call.stages.add("scale", axes, result({i, j}) * call.element("alpha"));
  }
  if (call.inputs.size() < 3) {
    return result;
  }

  const Operand& bias = call.inputs[2];
  call.stages.requireEqual(call.stages.broadcast(result.type.shape, bias.type.shape), result.type.shape,
                           fmt::format("its bias {} is larger than its result {}", toText(bias.type.shape),
                                       toText(result.type.shape)));
  const double beta = realOf(call.attributes, "beta");
  if (beta == 0) {
    return result;
  }
  const Expr term = bias.broadcastAt(axes);
  return call.stages.add("bias", axes, result({i, j}) + (beta == 1 ? term : term * call.element("beta")));
}

Shape batchOf(const Operand& operand) {
  return {operand.type.shape.begin(), operand.type.shape.end() - std::min(operand.rank(), 2)};
}

// As NumPy's matmul: a vector has no row or column axis, and leading dimensions broadcast.
Operand defineMatMul(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  const Operand& a = call.inputs[0];
  const Operand& b = call.inputs[1];
  require(a.rank() > 0 && b.rank() > 0, "it cannot multiply scalars");
  const Axis depth{"k", commonDepth(call, a.type.shape.back(), b.type.shape[std::max(b.rank() - 2, 0)])};

  std::vector<Axis> axes;
  for (const Expr& extent : call.stages.broadcast(batchOf(a), batchOf(b))) {
    axes.push_back({fmt::format("b{}", axes.size()), extent});
  }
  std::vector<Axis> left = axes;
  std::vector<Axis> right = axes;
  right.push_back(depth);
  if (a.rank() > 1) {
    axes.push_back({"i", a.type.shape[a.rank() - 2]});
    left.push_back(axes.back());
  }
  left.push_back(depth);
  if (b.rank() > 1) {
    axes.push_back({"j", b.type.shape.back()});
    right.push_back(axes.back());
  }
  return call.stages.addReduction("matmul", axes, Reducer::Sum, {depth},
                                  a.broadcastAt(left) * b.broadcastAt(right));
}

}  // namespace

std::vector<Operator> matrixOperators() {
  using enum Trait;
  return {
      {"Gemm", Fusion::Anchor, 2, 3, defineGemm, {Layer, MatrixProduct, SumsFromZero}},
      {"MatMul", Fusion::Anchor, 2, 2, defineMatMul, {Layer, MatrixProduct, SumsFromZero}},
  };
}

}  // namespace hone
