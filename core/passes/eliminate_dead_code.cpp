#include <ranges>
#include <unordered_set>

#include "graph/control.h"
#include "passes/passes.h"

namespace hone {
namespace {

bool alwaysHolds(const Node& node, const Graph& graph) {
  if (node.op != kRequireOp || node.inputs.empty()) {
    return false;
  }
  const Node& condition = graph.node(node.inputs[0]);
  return condition.op == kConstantOp && condition.value().at(0).integer != 0;
}

}  // namespace

PassResult eliminateDeadCode(const Graph& graph) {
  std::unordered_set<NodeId> live;
  for (const GraphOutput& output : graph.outputs()) {
    live.insert(output.node);
  }
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    if (live.contains(node->id) || (isEffect(*node) && !alwaysHolds(*node, graph))) {
      live.insert(node->id);
      live.insert(node->inputs.begin(), node->inputs.end());
    }
  }

  PassResult result;
  result.graph.reserveIdsBelow(graph.nextId());
  for (const NodePtr& node : graph.nodes()) {
    if (live.contains(node->id) || node->op == kInputOp) {
      result.graph.add(node);
    } else {
      result.rewrites.push_back({"unused-result", {node->id}, {}});
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    result.graph.addOutput(output);
  }
  return result;
}

}  // namespace hone
