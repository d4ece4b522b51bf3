#include "expr/text.h"
#include "ops/window.h"

namespace hone {
namespace {

Integers filterSizes(const Operand& weight) {
  const Integers extents = weight.type.extents();
  return {extents.begin() + 2, extents.end()};
}

// The input channel that the filter k reads as its c-th.
Expr inputChannel(int64_t groups, int64_t filters, int64_t channels) {
  const Expr c = variable("c");
  return groups == 1 ? c : floorDiv(variable("k"), filters / groups) * (channels / groups) + c;
}

Operand addBias(const Call& call, const Operand& sums, const std::vector<Axis>& axes, int64_t filters) {
  if (call.inputs.size() < 3) {
    return sums;
  }
  const Operand& bias = call.inputs[2];
  require(bias.type.shape == Shape{filters}, "its bias has the shape {}, not [{}]", toText(bias.type.shape),
          filters);
  return call.stages.add("bias", axes, sums(indicesOf(axes)) + bias({variable("k")}));
}

Operand defineConv(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& weight = call.inputs[1];
  const Window window(call, filterSizes(weight));
  const int64_t groups = call.integer("group");
  const int64_t filters = weight.extent(0);
  require(window.channels() == weight.extent(1) * groups && filters % groups == 0,
          "its weight {} does not fit {} input channels in {} group(s)", toText(weight.type.shape),
          window.channels(), groups);

  const bool isDepthwise = groups > 1 && groups == filters && groups == window.channels();
  const Expr k = variable("k");
  const std::vector<Axis> axes = window.outputAxes({"k", filters});
  std::vector<Axis> reduceAxes = window.tapAxes();
  std::vector<Expr> weightIndices = indicesOf(reduceAxes);
  weightIndices.insert(weightIndices.begin(), {k, isDepthwise ? Expr(0) : variable("c")});
  if (!isDepthwise) {
    reduceAxes.push_back({"c", weight.type.shape[1]});
  }

  const Operand source = window.padded(constant(weight.dtype(), 0.0));
  const Expr element = window.tap(source, isDepthwise ? k : inputChannel(groups, filters, window.channels()));
  const Operand sums =
      call.stages.addReduction("conv", axes, Reducer::Sum, reduceAxes, element * weight(weightIndices));
  return addBias(call, sums, axes, filters);
}

// The input with stride - 1 zeros between its elements, and a border wide enough for every window.
Operand addSpread(const Call& call, const Window& window, const Integers& outputs) {
  const Operand& input = call.inputs[0];
  Integers extents;
  std::vector<Expr> indices;
  Expr isElement = boolean(true);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const WindowDimension& d = window.dimensions[i];
    const Expr position = window.spatialIndex(i) - (d.span() - 1 - d.before);
    isElement = both(isElement, both(lessEqual(0, position), less(position, d.input * d.stride)));
    if (d.stride > 1) {
      isElement = both(isElement, equal(floorMod(position, d.stride), 0));
    }
    indices.push_back(floorDiv(position, d.stride));
    extents.push_back(outputs[i] + d.span() - 1);
  }
  const Expr element = input(window.arrange(variable("n"), indices, variable("c")));
  return call.stages.add("spread", window.axes(extents, {"c", window.channels()}),
                         select(isElement, element, constant(input.dtype(), 0.0)));
}

// A convolution of the spread input with mirrored filters. `before` and `after` crop the result.
Operand defineConvTranspose(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& weight = call.inputs[1];
  Window window(call, filterSizes(weight));
  const int64_t groups = call.integer("group");
  const int64_t filters = weight.extent(1) * groups;
  require(window.channels() == weight.extent(0) && window.channels() % groups == 0,
          "its weight {} does not fit {} input channels in {} group(s)", toText(weight.type.shape),
          window.channels(), groups);

  Integers outputs;
  for (const WindowDimension& d : window.dimensions) {
    outputs.push_back((d.input - 1) * d.stride + d.span() - d.before - d.after);
  }
  checkExtents(outputs);
  const Operand spread = addSpread(call, window, outputs);
  for (WindowDimension& d : window.dimensions) {
    d.stride = 1;
  }

  const Expr channel = inputChannel(groups, filters, window.channels());
  std::vector<Axis> reduceAxes = window.tapAxes();
  std::vector<Expr> weightIndices{channel,
                                  groups == 1 ? variable("k") : floorMod(variable("k"), filters / groups)};
  for (const Axis& tap : reduceAxes) {
    weightIndices.push_back(tap.extent - 1 - tap.index());
  }
  reduceAxes.push_back({"c", window.channels() / groups});
  const std::vector<Axis> axes = window.axes(outputs, {"k", filters});
  const Operand sums = call.stages.addReduction("conv_transpose", axes, Reducer::Sum, reduceAxes,
                                                window.tap(spread, channel) * weight(weightIndices));
  return addBias(call, sums, axes, filters);
}

}  // namespace

std::vector<Operator> convolutionOperators() {
  return {
      {"Conv", Fusion::Anchor, 2, 3, defineConv},
      {"ConvTranspose", Fusion::Anchor, 2, 3, defineConvTranspose},
  };
}

}  // namespace hone
