// Exporters flatten a product's rows and reshape its result, and a Reshape is where fusion stops.

#include <algorithm>
#include <unordered_set>

#include "ops/operator.h"
#include "passes/rearrange.h"
#include "passes/recognize_passes.h"

namespace hone {
namespace {

// The shape under which an operand that broadcasts to `from` does the same to `to`, which has the same
// elements.
std::optional<Shape> shapeAhead(const Shape& operand, const Shape& from, const Shape& to) {
  const Shape own(std::ranges::find_if(operand, [](const Expr& extent) { return extent != 1; }),
                  operand.end());
  if (!std::equal(own.rbegin(), own.rend(), from.rbegin())) {
    return std::nullopt;
  }
  for (size_t rank = 0; rank <= to.size(); ++rank) {
    const std::span<const Expr> last = std::span(to).last(rank);
    if (countOf(last) == countOf(own)) {
      return rank > 0 && countOf(to) == countOf(own) ? to : Shape(last.begin(), last.end());
    }
  }
  return std::nullopt;
}

// A quantised layer's are still being widened.
bool isWeights(const Rewriter& graph, const Node& node) {
  const Node& wide = node.op == "Sub" ? graph.input(node) : node;
  return (wide.op == "DequantizeLinear" || wide.op == "Cast" ? graph.input(wide) : node).op == kConstantOp;
}

class ReshapeSinker {
 public:
  Replacement visit(Rewriter& graph, const Node& node) {
    if (hasTrait(node, Trait::MatrixProduct) && isWeights(graph, graph.input(node, 1))) {
      tails_.insert(node.id);
    }
    if (fusionOf(node) != Fusion::ElementWise) {
      return {};
    }
    const auto isWhole = [&](const Node& operand) { return operand.type.shape == node.type.shape; };
    for (NodeId id : dataInputs(node)) {
      if (tails_.contains(id) && isWhole(graph.node(id)) && graph.useCount(id) == 1) {
        tails_.insert(node.id);
        return {};
      }
    }
    for (NodeId id : dataInputs(node)) {
      const Node& reshape = graph.node(id);
      if (reshape.op == kReshapeOp && isWhole(reshape) && tails_.contains(reshape.inputs[0])) {
        return moveAhead(graph, node, graph.input(reshape).type.shape);
      }
    }
    return {};
  }

 private:
  Replacement moveAhead(Rewriter& graph, const Node& node, const Shape& shape) {
    std::vector<Shape> shapes;
    for (NodeId id : dataInputs(node)) {
      const Shape& own = graph.node(id).type.shape;
      const std::optional<Shape> ahead =
          own == node.type.shape ? shape : shapeAhead(own, node.type.shape, shape);
      if (!ahead) {
        return {};
      }
      shapes.push_back(*ahead);
    }
    std::vector<NodeId> inputs;
    for (size_t i = 0; i < shapes.size(); ++i) {
      inputs.push_back(reshaped(graph, node.inputs[i], shapes[i]));
    }
    const NodeId moved = graph.emit(node.op, inputs, node.attributes);
    tails_.insert(moved);
    return reshaped(graph, moved, node.type.shape);
  }

  std::unordered_set<NodeId>
      tails_;  // Products with weights, and the element-wise nodes that will join them.
};

// A Reshape that has sunk may now be next to another.
Replacement mergeReshapes(Rewriter& graph, const Node& node) {
  const bool isSecond = node.op == kReshapeOp && graph.input(node).op == kReshapeOp;
  return isSecond ? reshaped(graph, node.inputs[0], node.type.shape) : Replacement();
}

}  // namespace

PassResult sinkReshapes(const Graph& graph) {
  ReshapeSinker sinker;
  return applyRules(graph, {{"element-wise-before-reshape", std::bind_front(&ReshapeSinker::visit, &sinker)},
                            {"merge-reshapes", mergeReshapes}});
}

}  // namespace hone
