#include "passes/quantization/terms.h"

#include <algorithm>

#include "ops/evaluate_graph.h"
#include "ops/operator.h"

namespace hone {

size_t filterDimension(const Node& layer) {
  return layer.op == "Conv" || (layer.op == "Gemm" && integerOf(layer.attributes, "transB") != 0) ? 0 : 1;
}

ChannelIndex::ChannelIndex(const TensorType& type, size_t dimension)
    : elements_(type.elementCount()),
      count_(fixedExtent(type.shape[dimension])),
      run_(TensorType{type.dtype,
                      {type.shape.begin() + static_cast<ptrdiff_t>(dimension) + 1, type.shape.end()}}
               .elementCount()) {}

std::unordered_set<NodeId> quantizedWeights(const Graph& graph) {
  std::unordered_set<NodeId> found;
  for (const NodePtr& layer : graph.nodes()) {
    if (!hasTrait(*layer, Trait::Layer)) {
      continue;
    }
    const Node* data = &graph.node(layer->inputs[0]);
    while (data->op == kReshapeOp || data->op == "Transpose" || data->op == "Identity") {
      data = &graph.node(data->inputs[0]);
    }
    const Node& weights = graph.node(layer->inputs[1]);
    if (data->op == kDequantizeOp && weights.op == kDequantizeOp) {
      const Node& scale = graph.node(weights.inputs[1]);
      if (isEightBit(graph.node(weights.inputs[0]).type.dtype) &&
          isEightBit(graph.node(data->inputs[0]).type.dtype) && scale.op != "RepeatBlocks" &&
          scale.type.dtype == DType::Float32) {
        found.insert(weights.id);
      }
    } else if (layer->type.dtype == DType::Int32) {
      const Node& wide = weights.op == "Sub" ? graph.node(weights.inputs[0]) : weights;
      if (wide.op == "Cast" && isEightBit(graph.node(wide.inputs[0]).type.dtype)) {
        found.insert(wide.id);
      }
    }
  }
  return found;
}

std::unordered_set<NodeId> integerTails(const Graph& graph) {
  std::unordered_set<NodeId> tails;
  for (const NodePtr& node : graph.nodes()) {
    const bool follows =
        std::ranges::any_of(node->inputs, [&](NodeId input) { return tails.contains(input); }) &&
        fusionOf(*node) == Fusion::ElementWise;
    if (follows || hasTrait(*node, Trait::IntegerProduct)) {
      tails.insert(node->id);
    }
  }
  return tails;
}

NodeId emitScalar(Rewriter& graph, DType type, double value) {
  const Tensor scalar({type, {}});
  writeScalar(scalar.data(), type, 0, convert({.real = value}, DType::Float64, type));
  return graph.emitConstant(scalar);
}

NodeId emitPerChannel(Rewriter& graph, DType type, const std::vector<double>& values, int trailing) {
  Shape shape(trailing + 1, 1);
  shape[0] = values.size();
  const Tensor tensor({type, shape});
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    writeScalar(tensor.data(), type, i, convert({.real = values[i]}, DType::Float64, type));
  }
  return graph.emitConstant(tensor);
}

NodeId emitFolded(Rewriter& graph, std::string_view op, std::vector<NodeId> inputs, Attributes attributes) {
  const bool isKnown =
      std::ranges::all_of(inputs, [&](NodeId input) { return graph.node(input).op == kConstantOp; });
  const NodeId id = graph.emit(op, std::move(inputs), std::move(attributes));
  return !isKnown ? id : graph.emitConstant(evaluateNode(graph.node(id), graph.lookup(), [&](NodeId input) {
    return graph.node(input).value();
  }));
}

NodeId emitUnsigned(Rewriter& graph, NodeId id) {
  const Node& node = graph.node(id);
  return node.type.dtype == DType::UInt8 ? id
         : node.op == "FlipSign"         ? node.inputs[0]
                                         : emitFolded(graph, "FlipSign", {id});
}

}  // namespace hone
