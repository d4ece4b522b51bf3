#include "graph/control.h"

#include <algorithm>

#include "graph/attributes.h"

namespace hone {

bool isEffect(const Node& node) {
  return node.op == kRequireOp || node.op == kDimensionOp || isControl(node);
}

size_t carriedCount(const Node& loop) { return static_cast<size_t>(integerOf(loop.attributes, "carried")); }

size_t firstCapture(const Node& control) {
  return control.op == kLoopOp ? kLoopControls + carriedCount(control) : 1;
}

bool definesSymbol(const Node& node, const Expr& dimension) {
  return std::ranges::count(node.defines(), dimension) != 0;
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
