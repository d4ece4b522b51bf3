#include "expr/text.h"
#include "ops/quantization.h"
#include "ops/window.h"

namespace hone {
namespace {

Integers filterSizes(const Operand& weight) {
  return constantExtents({weight.type.shape.begin() + 2, weight.type.shape.end()}, "the size of its filters");
}

void requireChannels(const Call& call, const Window& window, const Expr& wanted, const Expr& grouped) {
  const int64_t groups = call.integer("group");
  const std::string reason =
      fmt::format("its weight {} does not fit {} input channels in {} group(s)",
                  toText(call.inputs[1].type.shape), toText(window.channels()), groups);
  call.stages.requireEqual(window.channels(), wanted, reason);
  call.stages.requireThat(equal(floorMod(grouped, groups), 0), reason);
}

// The input channel that the filter k reads as its c-th.
Expr inputChannel(int64_t groups, const Expr& filters, const Expr& channels) {
  const Expr c = variable("c");
  return groups == 1
             ? c
             : floorDiv(variable("k"), canonical(filters / groups)) * canonical(channels / groups) + c;
}

Operand addBias(const Call& call, const Operand& sums, const std::vector<Axis>& axes, const Expr& filters) {
  if (call.inputs.size() < 3) {
    return sums;
  }
  const Operand& bias = call.inputs[2];
  call.stages.requireEqual(
      bias.type.shape, Shape{filters},
      fmt::format("its bias has the shape {}, not [{}]", toText(bias.type.shape), toText(filters)));
  return call.stages.add("bias", axes, sums(indicesOf(axes)) + bias({variable("k")}));
}

// `multiply` gives one term from an element and a weight.
Operand addConvolution(const Call& call, const Expr& fill,
                       const std::function<Expr(const Expr&, const Expr&)>& multiply) {
  const Operand& weight = call.inputs[1];
  const Window window(call, filterSizes(weight));
  const int64_t groups = call.integer("group");
  const Expr& filters = weight.type.shape[0];
  requireChannels(call, window, weight.type.shape[1] * groups, filters);

  const bool isDepthwise = groups > 1 && filters.asInteger() == groups && window.channels() == filters;
  const Expr k = variable("k");
  const std::vector<Axis> axes = window.outputAxes({"k", filters});
  std::vector<Axis> reduceAxes = window.tapAxes();
  std::vector<Expr> weightIndices = indicesOf(reduceAxes);
  weightIndices.insert(weightIndices.begin(), {k, isDepthwise ? Expr(0) : variable("c")});
  if (!isDepthwise) {
    reduceAxes.push_back({"c", weight.type.shape[1]});
  }

  const Operand source = window.padded(fill);
  const Expr element = window.tap(source, isDepthwise ? k : inputChannel(groups, filters, window.channels()));
  return call.stages.addReduction("conv", axes, Reducer::Sum, reduceAxes,
                                  multiply(element, weight(weightIndices)));
}

Operand defineConv(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  const Operand sums = addConvolution(call, constant(call.inputs[1].dtype(), 0.0), std::multiplies<>());
  return addBias(call, sums, call.stages.axesFor(sums.type.shape), call.inputs[1].type.shape[0]);
}

// The third operand is the data's zero point, which pads them.
Operand defineIntegerConv(const Call& call) {
  return addConvolution(call, call.inputs[2]({}), std::bind_front(integerTerm, std::cref(call)));
}

// The input with stride - 1 zeros between its elements, and a border wide enough for every window.
Operand addSpread(const Call& call, const Window& window, const Shape& outputs) {
  const Operand& input = call.inputs[0];
  Shape extents;
  std::vector<Expr> indices;
  Expr isElement = boolean(true);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const WindowDimension& d = window.dimensions[i];
    const Expr position = window.spatialIndex(i) - canonical(d.span() - 1 - d.before);
    isElement = both(isElement, both(lessEqual(0, position), less(position, canonical(d.input * d.stride))));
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
  const Expr filters = canonical(weight.type.shape[1] * groups);
  requireChannels(call, window, weight.type.shape[0], weight.type.shape[0]);

  Shape outputs;
  for (const WindowDimension& d : window.dimensions) {
    outputs.push_back(canonical((d.input - 1) * d.stride + d.span() - d.before - d.after));
  }
  checkShape(outputs);
  const Operand spread = addSpread(call, window, outputs);
  for (WindowDimension& d : window.dimensions) {
    d.stride = 1;
  }

  const Expr channel = inputChannel(groups, filters, window.channels());
  std::vector<Axis> reduceAxes = window.tapAxes();
  std::vector<Expr> weightIndices{
      channel, groups == 1 ? variable("k") : floorMod(variable("k"), weight.type.shape[1])};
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
  using enum Trait;
  return {
      {"Conv", Fusion::Anchor, 2, 3, defineConv, {Layer, Convolution, SumsFromZero}},
      {"IntegerConv", Fusion::Anchor, 3, 3, defineIntegerConv, {IntegerProduct, Convolution}},
      {"ConvTranspose", Fusion::Anchor, 2, 3, defineConvTranspose, {Convolution, SumsFromZero}},
  };
}

}  // namespace hone
