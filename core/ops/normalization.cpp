#include <numeric>

#include "expr/text.h"
#include "ops/reduction.h"

namespace hone {
namespace {

Integers dimensionsFrom(int64_t first, int64_t rank) {
  Integers dimensions(rank - first);
  std::iota(dimensions.begin(), dimensions.end(), first);
  return dimensions;
}

const Operand& inputWithChannels(const Call& call) {
  const Operand& input = call.inputs[0];
  requireDomain({&input, 1}, Domain::Float);
  require(input.rank() >= 2, "its input {} has no channel dimension", toText(input.type.shape));
  return input;
}

// Of an operand with `count` values, which may be of another float type than the data.
Expr parameterAt(const Call& call, size_t position, const Expr& count, const Expr& index) {
  const Operand& operand = call.inputs[position];
  requireDomain({&operand, 1}, Domain::Float);
  call.stages.requireEqual(operand.type.shape, Shape{count},
                           fmt::format("its input {} has the shape {}, not [{}]", position,
                                       toText(operand.type.shape), toText(count)));
  return cast(call.inputs[0].dtype(), operand({index}));
}

Expr inverseDeviation(const Call& call, const Expr& variance) {
  return 1 / unary(Op::Sqrt, variance + call.element("epsilon"));
}

// The first input at `axes`, brought to a mean of 0 and a variance of 1 over `dimensions`.
Expr standardized(const Call& call, const Integers& dimensions, const std::vector<Axis>& axes) {
  const Operand& input = call.inputs[0];
  const Reduction reduction(call.stages, input.type.shape, dimensions, true);
  const auto [mean, variance] = reduction.addMoments(reduction.at(input));
  const Operand factor = reduction.addEach("factor", inverseDeviation(call, reduction.own(variance)));
  return (input(indicesOf(axes)) - mean.broadcastAt(axes)) * factor.broadcastAt(axes);
}

// Times the second input and plus the third, if there is one. Both broadcast to the first.
Expr scaledAndShifted(const Call& call, const Expr& value, const std::vector<Axis>& axes) {
  const Shape& shape = call.inputs[0].type.shape;
  const auto parameter = [&](size_t position) {
    const Operand& operand = call.inputs[position];
    call.stages.requireEqual(call.stages.broadcast(shape, operand.type.shape), shape,
                             fmt::format("its input {}, of the shape {}, does not broadcast to {}", position,
                                         toText(operand.type.shape), toText(shape)));
    return operand.broadcastAt(axes);
  };
  return call.inputs.size() > 2 ? value * parameter(1) + parameter(2) : value * parameter(1);
}

// Inference only. The inputs are the data, then a scale, shift, mean and variance for each channel.
Operand defineBatchNormalization(const Call& call) {
  const Operand& input = inputWithChannels(call);
  const std::vector<Axis> axes = call.stages.axesFor(input.type.shape);
  const auto statistic = [&](size_t position) {
    return parameterAt(call, position, axes[1].extent, axes[1].index());
  };
  const Expr factor = statistic(1) / unary(Op::Sqrt, statistic(4) + call.element("epsilon"));
  return call.stages.add("batch_norm", axes, (input(indicesOf(axes)) - statistic(3)) * factor + statistic(2));
}

// Over the dimensions from "axis" on.
Operand defineLayerNormalization(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  const Expr value = standardized(call, dimensionsFrom(call.integer("axis"), input.rank()), axes);
  return call.stages.add("layer_norm", axes, scaledAndShifted(call, value, axes));
}

Operand defineRmsNormalization(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  const Reduction reduction(call.stages, input.type.shape, dimensionsFrom(call.integer("axis"), input.rank()),
                            true);
  const Operand power = reduction.addMean("power", reduction.at(input) * reduction.at(input));
  const Operand factor = reduction.addEach("factor", inverseDeviation(call, reduction.own(power)));
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  return call.stages.add("rms_norm", axes,
                         scaledAndShifted(call, input(indicesOf(axes)) * factor.broadcastAt(axes), axes));
}

// With one operand and "axes", it follows its producer's layout as a reduction does.
Operand defineStandardize(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const std::vector<Axis> axes = plainAxes(call.inputs[0].type.shape);
  return call.stages.add("standardize", axes, standardized(call, call.integers("axes"), axes));
}

Operand defineVariance(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  const Reduction reduction(call.stages, input.type.shape, call.integers("axes"),
                            call.integer("keepdims") != 0);
  return reduction.addMoments(reduction.at(input)).variance;
}

// Unlike the others, it adds epsilon after taking the root.
Operand defineMeanVarianceNormalization(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  const Reduction reduction(call.stages, input.type.shape, call.integers("axes"), true);
  const auto [mean, variance] = reduction.addMoments(reduction.at(input));
  const Operand deviation =
      reduction.addEach("deviation", unary(Op::Sqrt, reduction.own(variance)) + call.element("epsilon"));
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  return call.stages.add("standardize", axes,
                         (input(indicesOf(axes)) - mean.broadcastAt(axes)) / deviation.broadcastAt(axes));
}

// Each channel is summed by itself first, which suits either layout. The scale and the bias may be left out.
// They have a value for each channel or, with "per_group", for each group.
Operand defineGroupNormalization(const Call& call) {
  const Operand& input = inputWithChannels(call);
  const int64_t channelAxis = call.integer("channels_last") != 0 ? input.rank() - 1 : 1;
  const int64_t groups = call.integer("num_groups");
  const int64_t channels = constantExtent(input.type.shape[channelAxis], "its number of channels");
  require(groups > 0 && channels > 0 && channels % groups == 0, "{} channels do not make {} equal groups",
          channels, groups);
  const int64_t size = channels / groups;

  Integers space = dimensionsFrom(1, input.rank());
  std::erase(space, channelAxis);
  const Reduction overSpace(call.stages, input.type.shape, space, false);
  const Shape groupedShape{input.type.shape[0], groups, size};
  const Reduction overGroup(call.stages, groupedShape, {2}, false);
  const auto inGroup = [&](const Operand& values) {
    const std::vector<Axis> axes = plainAxes(groupedShape);
    const std::vector<Expr> at = indicesOf(axes);
    return overGroup.at(call.stages.add("grouped", axes, values({at[0], at[1] * size + at[2]})));
  };
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  const Expr item = axes[0].index();
  const Expr channel = axes[channelAxis].index();
  const Expr group = floorDiv(channel, size);

  const Moments ofChannels = overSpace.addMoments(overSpace.at(input));
  const Operand groupMean = overGroup.addCentre(inGroup(ofChannels.mean));
  const Operand mean = overSpace.addEach("mean", groupMean({item, group}));
  const Expr offset = overSpace.own(ofChannels.mean) - overSpace.own(mean);
  const Operand variance = overGroup.addMean(
      "variance", inGroup(overSpace.addEach("power", overSpace.own(ofChannels.variance) + offset * offset)));
  const Operand factor = overSpace.addEach("factor", inverseDeviation(call, variance({item, group})));
  const auto parameter = [&](size_t position) {
    return call.integer("per_group") != 0 ? parameterAt(call, position, groups, group)
                                          : parameterAt(call, position, channels, channel);
  };
  const Expr value = (input(indicesOf(axes)) - overSpace.own(mean)) * overSpace.own(factor);
  return call.stages.add("group_norm", axes,
                         call.inputs.size() > 2 ? value * parameter(1) + parameter(2) : value);
}

Operand defineLpNormalization(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const int64_t order = call.integer("p");
  require(order == 1 || order == 2, "p is {}, and must be 1 or 2", order);
  const Operand& input = call.inputs[0];
  const Reduction reduction(call.stages, input.type.shape, call.integers("axes"), true);
  const Expr x = reduction.at(input);
  const Expr total =
      reduction.own(reduction.add("total", Reducer::Sum, order == 1 ? unary(Op::Abs, x) : x * x));
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  const Expr norm = reduction.addEach("norm", order == 1 ? total : unary(Op::Sqrt, total)).broadcastAt(axes);
  return call.stages.add("lp_norm", axes, select(equal(norm, 0), 0, input(indicesOf(axes)) / norm));
}

// Its one axis in "axes" is the channels'.
Operand defineLocalResponseNormalization(const Call& call) {
  const Operand& input = inputWithChannels(call);
  const int64_t size = call.integer("size");
  const int64_t channelAxis = call.integers("axes")[0];
  const std::vector<Axis> axes = plainAxes(input.type.shape);
  const Axis tap{"r", size};
  std::vector<Expr> indices = indicesOf(axes);
  const Expr channel = indices[channelAxis] = indices[channelAxis] + tap.index() - (size - 1) / 2;
  const Expr neighbour =
      select(both(lessEqual(0, channel), less(channel, axes[channelAxis].extent)), input(indices), 0);
  const Operand squares =
      call.stages.addReduction("squares", axes, Reducer::Sum, {tap}, neighbour * neighbour);

  const Expr base = call.element("bias") + call.element("alpha") / size * squares(indicesOf(axes));
  // Nearly every model has the default exponent, and roots are far cheaper than pow.
  const Expr root = unary(Op::Sqrt, base);
  const Expr divisor = realOf(call.attributes, "beta") == 0.75 ? root * unary(Op::Sqrt, root)
                                                               : binary(Op::Pow, base, call.element("beta"));
  return call.stages.add("lrn", axes, input(indicesOf(axes)) / divisor);
}

}  // namespace

std::vector<Operator> normalizationOperators() {
  using enum Trait;
  return {
      // Not ElementWise, since its statistics do not broadcast from the last dimension.
      {"BatchNormalization", Fusion::Movement, 5, 5, defineBatchNormalization},
      {"LayerNormalization", Fusion::Anchor, 2, 3, defineLayerNormalization},
      {"RMSNormalization", Fusion::Anchor, 2, 2, defineRmsNormalization},
      {"GroupNormalization", Fusion::Anchor, 1, 3, defineGroupNormalization, {ByChannel}},
      {"MeanVarianceNormalization", Fusion::Anchor, 1, 1, defineMeanVarianceNormalization},
      {"LpNormalization", Fusion::Anchor, 1, 1, defineLpNormalization},
      {"LRN", Fusion::Anchor, 1, 1, defineLocalResponseNormalization},
      {"Standardize", Fusion::Anchor, 1, 1, defineStandardize, {AlongAxes}},
      {"ReduceVariance", Fusion::Anchor, 1, 1, defineVariance, {AlongAxes}},
  };
}

}  // namespace hone
