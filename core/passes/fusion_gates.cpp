// A gate, as in SwiGLU, multiplies two products of one input. In one kernel each tile of both is finished
// together, and neither is stored.

#include <algorithm>

#include "ops/operator.h"
#include "passes/fusion_joins.h"
#include "passes/site.h"

namespace hone {
namespace {

// Null unless the group has one anchor, and that multiplies by a matrix of weights.
const Node* productOf(const std::vector<NodeId>& members, const Graph& graph) {
  const std::vector<const Node*> anchors = anchorsOf(members, graph);
  if (anchors.size() != 1 || !hasTrait(*anchors[0], Trait::MatrixProduct)) {
    return nullptr;
  }
  const Node& weights = graph.node(anchors[0]->inputs[1]);
  const Node& stored =
      std::ranges::count(members, weights.id) != 0 ? graph.node(weights.inputs.at(0)) : weights;
  return stored.op == kConstantOp && stored.type.rank() == 2 ? anchors[0] : nullptr;
}

bool areTwins(const Node* first, const Node* second) {
  return first != nullptr && second != nullptr && first->op == second->op && first->type == second->type &&
         first->inputs[0] == second->inputs[0] && first->attributes == second->attributes;
}

}  // namespace

FusionGroups joinGates(const Graph& graph, FusionGroups groups, PassContext& context) {
  const std::unordered_map<NodeId, int> uses = countUses(graph);
  const auto join = [&](std::vector<NodeId>& members, NodeId operand) {
    const auto earlier = groups.find(operand);
    if (earlier == groups.end() || uses.at(operand) != 1 ||
        !areTwins(productOf(earlier->second, graph), productOf(members, graph))) {
      return;
    }
    std::vector<NodeId> joined = joinedMembers(earlier->second, members);
    if (joined.size() <= kMaxFusedOperators &&
        context.choosesFirst(siteOf("gate", joined, std::bind_front(&Graph::node, &graph)), "joined", "apart",
                             true)) {
      members = std::move(joined);
      groups.erase(earlier);
    }
  };
  for (const NodePtr& last : graph.nodes()) {
    const auto group = groups.find(last->id);
    const std::vector<NodeId> members = group != groups.end() ? group->second : std::vector<NodeId>();
    for (const NodeId member : members) {
      if (const Node& node = graph.node(member); fusionOf(node) == Fusion::ElementWise) {
        std::ranges::for_each(node.inputs, [&](NodeId operand) { join(group->second, operand); });
      }
    }
  }
  return groups;
}

}  // namespace hone
