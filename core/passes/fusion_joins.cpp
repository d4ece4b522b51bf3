#include "passes/fusion_joins.h"

#include <algorithm>

#include "ops/operator.h"

namespace hone {

std::vector<const Node*> anchorsOf(const std::vector<NodeId>& members, const Graph& graph) {
  std::vector<const Node*> anchors;
  for (NodeId id : members) {
    if (operatorOf(graph.node(id)).fusion == Fusion::Anchor) {
      anchors.push_back(&graph.node(id));
    }
  }
  return anchors;
}

std::unordered_map<NodeId, int> countUses(const Graph& graph) {
  std::unordered_map<NodeId, int> uses;
  for (const NodePtr& node : graph.nodes()) {
    std::ranges::for_each(node->inputs, [&](NodeId input) { ++uses[input]; });
  }
  std::ranges::for_each(graph.outputs(), [&](const GraphOutput& output) { ++uses[output.node]; });
  return uses;
}

std::vector<NodeId> joinedMembers(std::vector<NodeId> earlier, const std::vector<NodeId>& later) {
  for (const NodeId id : later) {
    if (std::ranges::count(earlier, id) == 0) {
      earlier.push_back(id);
    }
  }
  return earlier;
}

}  // namespace hone
