// The pass only marks what each layer may be rounded to, and narrows the weights that the library stores. How
// to use that is left to the layer's schedule, which knows the CPU.

#include <algorithm>
#include <cmath>

#include "expr/dimensions.h"
#include "kernel/conversion.h"
#include "ops/attention.h"
#include "ops/half_precision.h"
#include "passes/quantization/passes.h"
#include "passes/quantization/terms.h"

namespace hone {
namespace {

// With less, scaling the rows and the results takes as long as the narrow products save.
constexpr int64_t kFewestChannels = 16;
constexpr int64_t kFewestTerms = 48;
constexpr int64_t kFewestFilters = 32;

// Smaller tables stay in a cache anyway.
constexpr int64_t kFewestTableElements = 64 << 10;

// The steps of much smaller weights are denormal.
constexpr float kLeastLargestWeight = 1e-30F;

bool isLookup(const Node& node) { return node.op == "Take" && integerOf(node.attributes, "axis") == 0; }

bool hasNarrowableShape(const Node& node, const TensorType& weights) {
  const Integers extents = weights.extents();
  if (isLookup(node)) {
    return extents.size() == 2 && extents[1] >= kFewestTerms &&
           weights.elementCount() >= kFewestTableElements;
  }
  if (node.op == "Conv"
          ? integerOf(node.attributes, "group") != 1 || integerOf(node.attributes, "channels_last") == 0
          : extents.size() != 2) {
    return false;
  }
  const int64_t filters = extents[filterDimension(node)];
  return filters >= kFewestFilters && extents[1 - filterDimension(node)] >= kFewestChannels &&
         weights.elementCount() / filters >= kFewestTerms;
}

bool hasNarrowableValues(const Tensor& weights) {
  const std::span<const float> values = weights.values<float>();
  return std::ranges::all_of(values, [](float w) { return std::isfinite(w); }) &&
         std::ranges::any_of(values, [](float w) { return std::abs(w) >= kLeastLargestWeight; });
}

bool isNarrowable(const Graph& graph, const Node& node) {
  if (node.op == kAttentionOp) {
    return node.type.dtype == DType::Float32;
  }
  if ((!hasTrait(node, Trait::Layer) && !isLookup(node)) || hasNoElements(node.type.shape)) {
    return false;
  }
  const Node& weights = storedWeights(graph, node);
  if (weights.op != kConstantOp || !hasNarrowableShape(node, weights.type)) {
    return false;
  }
  return node.attributes.contains(kPrecisionAttribute) ||
         (node.type.dtype == DType::Float32 && isFloat(weights.type.dtype) &&
          hasNarrowableValues(widened(weights.value())));
}

// Constants, whose product stands for the weights.
struct Steps {
  NodeId steps = 0;
  NodeId scales = 0;
};

// Whole steps, with a scale for each filter. An infinity times 0 is NaN, so no weight becomes 0 where steps
// are fine enough for that to cost nothing.
template <typename Step>
Steps emitSteps(Rewriter& graph, const Tensor& weights, size_t dimension, DType type) {
  const ChannelIndex filters(weights.type(), dimension);
  const std::span<const float> values = weights.values<float>();
  std::vector<double> scales(filters.count(), std::numeric_limits<float>::min());
  filters.forEach([&](int64_t element, int64_t filter) {
    scales[filter] =
        std::max<double>(scales[filter], std::abs(values[element]) / std::numeric_limits<Step>::max());
  });
  const Tensor steps({type, weights.type().shape});
  const std::span<Step> rounded = steps.values<Step>();
  filters.forEach([&](int64_t element, int64_t filter) {
    const double exact = values[element] / scales[filter];
    const double least = sizeof(Step) > 1 && exact != 0 ? 1 : 0;
    rounded[element] = static_cast<Step>(std::copysign(std::max(std::abs(exact) + 0.5, least), exact));
  });
  const int trailing = weights.type().rank() - 1 - static_cast<int>(dimension);
  return {graph.emitConstant(steps), emitPerChannel(graph, DType::Float32, scales, trailing)};
}

Steps emitSteps(Rewriter& graph, const Tensor& weights, size_t dimension, Precision precision) {
  return precision == Precision::Int8 ? emitSteps<int8_t>(graph, widened(weights), dimension, DType::Int8)
                                      : emitSteps<int16_t>(graph, widened(weights), dimension, DType::Int16);
}

NodeId emitLookup(Rewriter& graph, const Node& node, const Tensor& table, Precision precision,
                  const Attributes& marked) {
  if (precision == Precision::BFloat16) {
    const NodeId rows =
        graph.emit(node.op, {graph.emitConstant(converted(table, DType::BFloat16)), node.inputs[1]}, marked);
    return graph.emit("Cast", {rows}, {{"to", std::string(nameOf(DType::Float32))}});
  }
  const Steps stored = emitSteps(graph, table, 0, precision);
  const NodeId rows = graph.emit(node.op, {stored.steps, node.inputs[1]}, marked);
  return graph.emit("Rescale", {rows, graph.emit(node.op, {stored.scales, node.inputs[1]}, node.attributes)});
}

NodeId emitProduct(Rewriter& graph, const Node& node, const Tensor& weights, Precision precision,
                   const Attributes& marked) {
  std::vector<NodeId> inputs = node.inputs;
  const Attributes widening = implicitCastTo(DType::Float32);
  if (precision == Precision::Int8 || (precision == Precision::Int16 && !isHalfFloat(weights.type().dtype))) {
    const Steps stored = emitSteps(graph, weights, filterDimension(node), precision);
    inputs[1] = graph.emit("Rescale", {stored.steps, stored.scales}, widening);
  } else if (!isHalfFloat(weights.type().dtype)) {
    inputs[1] = graph.emit("Cast", {graph.emitConstant(converted(weights, DType::BFloat16))}, widening);
  }
  return graph.emit(node.op, inputs, marked);
}

}  // namespace

const Node& storedWeights(const Graph& graph, const Node& layer) {
  const Node& weights = graph.node(layer.inputs[isLookup(layer) ? 0 : 1]);
  return isImplicitWidening(weights) ? graph.node(weights.inputs[0]) : weights;
}

std::vector<QuantizableLayer> narrowableLayers(const Graph& graph) {
  return namedLayers(graph, isNarrowable);
}

PassResult lowerPrecision(const Graph& graph, PassContext& context) {
  const QuantizationPlan& plan = context.quantization();
  if (plan.precisions.empty() && plan.ofOtherLayers == Precision::Float32) {
    return {graph};
  }
  std::map<NodeId, Precision> chosen;
  for (const QuantizableLayer& layer : narrowableLayers(graph)) {
    const auto own = plan.precisions.find(layer.name);
    chosen[layer.node] = own != plan.precisions.end() ? own->second : plan.ofOtherLayers;
  }
  const auto lower = [&](Rewriter& rewriter, const Node& node) -> Replacement {
    const auto precision = chosen.find(node.id);
    if (precision == chosen.end() || precision->second == Precision::Float32) {
      return {};
    }
    Attributes marked = node.attributes;
    marked[kPrecisionAttribute] = std::string(nameOf(precision->second));
    if (node.op == kAttentionOp) {
      return rewriter.emit(node.op, node.inputs, marked);
    }
    return (isLookup(node) ? emitLookup : emitProduct)(rewriter, node, storedWeights(graph, node).value(),
                                                       precision->second, marked);
  };
  return applyRules(graph, {{"lower-precision", lower}});
}

}  // namespace hone
