#include "ops/window.h"

namespace hone {
namespace {

Operand addPool(const Call& call, const Window& window, const std::string& stem, Reducer reducer) {
  const std::vector<Axis> axes = window.outputAxes({"c", window.channels()});
  const Operand source = window.padded(identityOf(reducer, call.inputs[0].dtype()));
  return call.stages.addReduction(stem, axes, reducer, window.tapAxes(), window.tap(source, variable("c")));
}

Operand defineMaxPool(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  return addPool(call, Window(call, call.integers("kernel_shape")), "max_pool", Reducer::Max);
}

// How many taps of the window at `index` count towards its average. Those past the padding never do.
Expr countedTaps(const WindowDimension& d, const Expr& index, bool countsPadding) {
  const Expr low = countsPadding ? 0 : d.before;
  const Expr high = d.before + d.input + (countsPadding ? d.after : 0);
  const auto tapsBelow = [&](const Expr& limit) {
    return floorDiv(canonical(limit + d.dilation - 1) - index * d.stride, d.dilation);
  };
  const bool passesHigh = !isProvable(lessEqual((d.output - 1) * d.stride + d.span(), high));
  return (passesHigh ? min(tapsBelow(high), d.size) : d.size) -
         (low.asInteger() != 0 ? max(tapsBelow(low), 0) : 0);
}

Operand defineAveragePool(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Window window(call, call.integers("kernel_shape"));
  const Operand sums = addPool(call, window, "pool_sum", Reducer::Sum);
  Expr count = 1;
  const bool countsPadding = call.integer("count_include_pad") != 0;
  for (size_t d = 0; d < window.dimensions.size(); ++d) {
    const WindowDimension& side = window.dimensions[d];
    // Without dilation, PyTorch's pool is what files mean.
    if (countsPadding && side.dilation > 1 && call.integer("ceil_mode") != 0) {
      call.stages.requireThat(
          lessEqual((side.output - 1) * side.stride + side.span(), side.before + side.input + side.after),
          "a dilated window reaches past the padding, and ONNX's tests and ONNX Runtime disagree on whether "
          "count_include_pad counts that part. Pad the input explicitly, and leave ceil_mode out");
    }
    count = count * max(countedTaps(side, window.spatialIndex(d), countsPadding), 1);
  }
  const std::vector<Axis> axes = window.outputAxes({"c", window.channels()});
  return call.stages.add("average", axes, sums(indicesOf(axes)) / cast(sums.dtype(), count));
}

Operand defineSumPool(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  return addPool(call, Window(call, call.integers("kernel_shape")), "pool_sum", Reducer::Sum);
}

}  // namespace

std::vector<Operator> poolOperators() {
  using enum Trait;
  return {
      {"MaxPool", Fusion::Anchor, 1, 1, defineMaxPool, {Pool, PicksElements, FindsExtreme}},
      {"AveragePool", Fusion::Anchor, 1, 1, defineAveragePool, {Pool, KeepsSign}},
      {"SumPool", Fusion::Anchor, 1, 1, defineSumPool, {Pool, KeepsSign}},
  };
}

}  // namespace hone
