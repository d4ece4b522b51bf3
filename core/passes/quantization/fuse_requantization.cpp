#include <cmath>

#include "passes/quantization/passes.h"
#include "passes/quantization/terms.h"

namespace hone {
namespace {

bool isConstantScalar(const Node& node) { return node.op == kConstantOp && node.type.rank() == 0; }

Replacement rescale(Rewriter& graph, const Node& node) {
  if (node.op != "Mul" || graph.input(node).op != "Cast" ||
      graph.input(graph.input(node)).type.dtype != DType::Int32 || node.type.dtype != DType::Float32) {
    return {};
  }
  return graph.emit("Rescale", {graph.input(node).inputs[0], node.inputs[1]});
}

Replacement requantize(Rewriter& graph, const Node& node) {
  if (node.op != kQuantizeOp || graph.input(node).type.dtype != DType::Float32) {
    return {};
  }
  const Node& scale = graph.input(node, 1);
  const Node& zero = graph.input(node, 2);
  if (!isConstantScalar(scale) || scale.type.dtype != DType::Float32 ||
      !std::isnormal(static_cast<float>(1 / scale.value().realAt(0)))) {
    return {};
  }
  // Saturation at the lowest step is a ReLU already.
  const bool skipsRelu = graph.input(node).op == "Relu" && scale.value().realAt(0) > 0 &&
                         isConstantScalar(zero) &&
                         zero.value().at(0).integer == lowestOf(zero.type.dtype).integer;
  const NodeId factor = emitScalar(graph, DType::Float32, 1 / scale.value().realAt(0));
  return graph.emit("Requantize",
                    {skipsRelu ? graph.input(node).inputs[0] : node.inputs[0], factor, zero.id});
}

}  // namespace

PassResult fuseRequantization(const Graph& graph) {
  const std::unordered_set<NodeId> tails = integerTails(graph);
  const auto inTail = [&](Replacement (*rule)(Rewriter&, const Node&)) {
    return [&tails, rule](Rewriter& rewriter, const Node& node) {
      return tails.contains(node.id) ? rule(rewriter, node) : Replacement();
    };
  };
  return applyRules(graph, {{"rescale", inTail(rescale)}, {"requantize", inTail(requantize)}});
}

}  // namespace hone
