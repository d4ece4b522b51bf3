#include "graph/control.h"

#include <algorithm>

#include "graph/attributes.h"
#include "graph/draw.h"

namespace hone {

bool isEffect(const Node& node) {
  return node.op == kRequireOp || node.op == kDimensionOp || node.op == kDrawOp || isControl(node);
}

bool isCopy(const Node& node) {
  // The kernel for a tensor with no elements reads nothing.
  return node.op == "Identity" ||
         (node.fusedOps().size() == 1 && node.fusedOps()[0] == "Identity" && !node.inputs.empty());
}

size_t carriedCount(const Node& loop) { return static_cast<size_t>(integerOf(loop.attributes, "carried")); }

size_t firstCapture(const Node& control) {
  return control.op == kLoopOp ? kLoopControls + carriedCount(control) : 1;
}

bool definesSymbol(const Node& node, const Expr& dimension) {
  return std::ranges::count(node.defines(), dimension) != 0;
}

NodeId unchangedSource(const Graph& graph, NodeId id) {
  for (const Node* node = &graph.node(id);; node = &graph.node(id)) {
    std::optional<NodeId> source;
    if (node->op == kResultOp) {
      source = passedOn(graph.node(node->inputs[0]), integerOf(node->attributes, "index"));
    } else if (isCopy(*node) || node->op == kReshapeOp || node->op == "Cast") {
      source = node->inputs[0];
    }
    if (!source || graph.node(*source).type != node->type) {
      return id;
    }
    id = *source;
  }
}

std::optional<size_t> operandYieldedBy(const Graph& subgraph, size_t output) {
  const NodeId source = unchangedSource(subgraph, subgraph.outputs()[output].node);
  if (subgraph.node(source).op != kInputOp) {
    return std::nullopt;
  }
  // The If or Loop has one more input in front than its subgraphs.
  const std::vector<NodePtr> inputs = subgraph.inputs();
  return 1 + (std::ranges::find(inputs, source, &Node::id) - inputs.begin());
}

std::optional<NodeId> passedOn(const Node& control, size_t result) {
  const bool isLoop = control.op == kLoopOp;
  if (isLoop && result >= carriedCount(control)) {
    return std::nullopt;
  }
  const std::optional<size_t> operand =
      operandYieldedBy(*control.subgraphs()[0], isLoop ? 1 + result : result);
  const bool isAlways = operand && operand == (isLoop ? kLoopControls + result
                                                      : operandYieldedBy(*control.subgraphs()[1], result));
  return isAlways ? std::optional(control.inputs[*operand]) : std::nullopt;
}

void forEachNodeWithin(const Graph& graph, const std::function<void(const Graph&, const NodePtr&)>& visit) {
  for (const NodePtr& node : graph.nodes()) {
    visit(graph, node);
    for (const auto& subgraph : node->subgraphs()) {
      forEachNodeWithin(*subgraph, visit);
    }
  }
}

const Graph* graphHolding(const Graph& graph, NodeId id) {
  if (graph.contains(id)) {
    return &graph;
  }
  for (const NodePtr& node : graph.nodes()) {
    for (const auto& subgraph : node->subgraphs()) {
      if (const Graph* holder = graphHolding(*subgraph, id)) {
        return holder;
      }
    }
  }
  return nullptr;
}

}  // namespace hone
