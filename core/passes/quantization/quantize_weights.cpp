#include <algorithm>
#include <cmath>

#include "passes/quantization/passes.h"
#include "passes/quantization/terms.h"

namespace hone {
namespace {

Replacement perChannel(Rewriter& graph, const Node& layer) {
  if (!hasTrait(layer, Trait::Layer) || !layer.attributes.contains("weight_bits")) {
    return {};
  }
  const Tensor& weights = graph.input(layer, 1).value();
  const std::span<const float> from = weights.values<float>();
  const size_t dimension = filterDimension(layer);
  const ChannelIndex channels(weights.type(), dimension);
  std::vector<double> scales(channels.count());
  channels.forEach([&](int64_t i, int64_t channel) {
    scales[channel] = std::max<double>(scales[channel], std::abs(from[i]));
  });
  const double largest = std::exp2(integerOf(layer.attributes, "weight_bits") - 1) - 1;
  for (double& scale : scales) {
    scale = std::isnormal(static_cast<float>(scale / largest)) ? static_cast<float>(scale / largest) : 1;
  }
  const Tensor rounded({DType::Int8, weights.type().shape});
  const std::span<int8_t> to = rounded.values<int8_t>();
  channels.forEach([&](int64_t i, int64_t channel) {
    to[i] = static_cast<int8_t>(std::lrint(from[i] / scales[channel]));
  });

  Node result{.op = layer.op,
              .name = layer.name,
              .inputs = layer.inputs,
              .attributes = layer.attributes,
              .type = layer.type};
  result.attributes.erase("weight_bits");
  const int trailing = weights.type().rank() - 1 - static_cast<int>(dimension);
  result.inputs[1] = graph.emit(
      kDequantizeOp, {graph.emitConstant(rounded), emitPerChannel(graph, DType::Float32, scales, trailing),
                      emitScalar(graph, DType::Int8, 0)});
  return graph.emit(std::move(result));
}

}  // namespace

PassResult quantizeWeights(const Graph& graph) {
  return applyRules(graph, {{"per-channel-weights", perChannel}});
}

}  // namespace hone
