#pragma once

#include "passes/passes.h"
#include "passes/quantization/plan.h"

// The first two quantise a float graph, and so change its results. The others take any graph that is
// quantised, by them or in its file, and change only roundings. See docs/quantization.md.
namespace hone {

struct QuantizableLayer {
  NodeId node = 0;
  std::string name;  // The node's, made unique.
};

// The f32 convolutions and matrix products with constant weights, in order.
std::vector<QuantizableLayer> quantizableLayers(const Graph& graph);

// Gives each of the nodes the name that plans know it by.
std::vector<QuantizableLayer> namedLayers(const Graph& graph, bool (*isLayer)(const Graph&, const Node&));

// The layers, embeddings and attentions of this graph, but not of its subgraphs, that are large enough to
// gain from a lower precision. They have the same names once they have it.
std::vector<QuantizableLayer> narrowableLayers(const Graph& graph);
const Node& storedWeights(const Graph& graph,
                          const Node& layer);  // Behind any widening. Not of an attention.

// Gives each of them the precision that the context's plan has for it, and stores its weights to suit.
PassResult lowerPrecision(const Graph& graph, PassContext& context);

// One for each quantisable layer. Passes change weights, so `imported` is the graph before any.
std::set<uint64_t> hashesOfWeights(const Graph& imported);
// For a plan of precisions, whose layers may reach their weights only after passes, or inside a loop.
std::set<uint64_t> hashesOfLargeConstants(const Graph& imported);

// Whether the plan was found with these weights. Either model may be a part of the other.
bool wasCalibratedOn(const QuantizationPlan& plan, const Graph& imported);

// Rounds the input of each layer of the context's plan to 256 steps over its range.
PassResult calibrate(const Graph& graph, PassContext& context);

// Gives those layers i8 weights, with a scale for each output channel.
PassResult quantizeWeights(const Graph& graph);

// Makes each product of 8-bit data and weights an IntegerConv or an IntegerMatMul.
PassResult makeIntegerProducts(const Graph& graph);

// Keeps tensors in u8 from one such product to the next, through pools and movements.
PassResult keepInt8(const Graph& graph);

// Makes the rounding after a product a multiplication that fuses with it.
PassResult fuseRequantization(const Graph& graph);

}  // namespace hone
