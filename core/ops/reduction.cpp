#include <algorithm>

#include "ops/operator.h"

namespace hone {
namespace {

// Reduces `input` over the dimensions in the attribute "axes".
Operand addReduce(const Call& call, const std::string& stem, const Operand& input, Reducer reducer,
                  bool keepsDimensions) {
  constexpr std::string_view kReduceNames = "rstuvwpqhxyz";
  static_assert(kReduceNames.size() == kMaxRank);
  const std::vector<Axis> inputAxes = plainAxes(input.type.shape);
  std::vector<Axis> axes;
  std::vector<Axis> reduceAxes;
  std::vector<Expr> indices = indicesOf(inputAxes);
  for (int d = 0; d < input.rank(); ++d) {
    if (std::ranges::count(call.integers("axes"), d) == 0) {
      axes.push_back(inputAxes[d]);
      continue;
    }
    reduceAxes.push_back({std::string(1, kReduceNames[reduceAxes.size()]), inputAxes[d].extent});
    indices[d] = reduceAxes.back().index();
    if (keepsDimensions) {
      axes.push_back({inputAxes[d].name, 1});
    }
  }
  return call.stages.addReduction(stem, axes, reducer, reduceAxes, input(indices));
}

Operand addMap(const Call& call, const std::string& stem, const Operand& input,
               const std::function<Expr(const Expr&)>& formula) {
  const std::vector<Axis> axes = call.stages.axesFor(input.type.shape);
  return call.stages.add(stem, axes, formula(input(indicesOf(axes))));
}

Operand addTotal(const Call& call, const Operand& input) {
  requireDomain(call.inputs, Domain::Number);
  return addReduce(call, "total", input, Reducer::Sum, call.integer("keepdims") != 0);
}

Operand defineSum(const Call& call) { return addTotal(call, call.inputs[0]); }

template <Reducer kReducer>
Operand defineExtreme(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  return addReduce(call, kReducer == Reducer::Max ? "largest" : "smallest", call.inputs[0], kReducer,
                   call.integer("keepdims") != 0);
}

Operand defineMean(const Call& call) {
  int64_t count = 1;
  for (int64_t d : call.integers("axes")) {
    count *= call.inputs[0].extent(d);
  }
  return addMap(call, "mean", defineSum(call), [&](const Expr& total) { return total / count; });
}

Operand defineSumSquare(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  return addTotal(call, addMap(call, "square", call.inputs[0], [](const Expr& x) { return x * x; }));
}

Operand defineL2(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  return addMap(call, "norm", defineSumSquare(call),
                [](const Expr& total) { return unary(Op::Sqrt, total); });
}

// The largest element is subtracted first, so that exp cannot overflow.
template <bool kLogarithmic>
Operand defineSoftmax(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  const Operand largest = addReduce(call, "largest", input, Reducer::Max, true);
  const Expr shifted = input(indicesOf(axes)) - largest.broadcastAt(axes);
  const Operand powers = call.stages.add("powers", axes, unary(Op::Exp, shifted));
  const Expr total = addReduce(call, "total", powers, Reducer::Sum, true).broadcastAt(axes);
  return kLogarithmic ? call.stages.add("log_softmax", axes, shifted - unary(Op::Log, total))
                      : call.stages.add("softmax", axes, powers(indicesOf(axes)) / total);
}

}  // namespace

std::vector<Operator> reductionOperators() {
  return {
      {"ReduceSum", Fusion::Anchor, 1, 1, defineSum},
      {"ReduceMean", Fusion::Anchor, 1, 1, defineMean},
      {"ReduceMax", Fusion::Anchor, 1, 1, defineExtreme<Reducer::Max>},
      {"ReduceMin", Fusion::Anchor, 1, 1, defineExtreme<Reducer::Min>},
      {"ReduceSumSquare", Fusion::Anchor, 1, 1, defineSumSquare},
      {"ReduceL2", Fusion::Anchor, 1, 1, defineL2},
      {"Softmax", Fusion::Anchor, 1, 1, defineSoftmax<false>},
      {"LogSoftmax", Fusion::Anchor, 1, 1, defineSoftmax<true>},
  };
}

}  // namespace hone
