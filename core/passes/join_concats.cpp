#include <ranges>

#include "graph/storage.h"
#include "passes/passes.h"

namespace hone {

PassResult joinConcatsInPlace(const Graph& graph) {
  Parts parts(graph);
  std::vector<NodePtr> nodes = graph.nodes();
  PassResult result;
  for (NodePtr& node : std::views::reverse(nodes)) {
    if (node->fusedOps().size() != 1 || node->fusedOps()[0] != kConcatOp) {
      continue;
    }
    if (const std::optional<int> axis = parts.join(*node)) {
      result.rewrites.push_back({"concat-in-place", {node->id}, {node->id}});
      node = std::make_shared<const Node>(Node{.id = node->id,
                                               .op = std::string(kConcatOp),
                                               .name = node->name,
                                               .inputs = node->inputs,
                                               .attributes = {{"axis", int64_t{*axis}}},
                                               .type = node->type,
                                               .origins = node->origins});
    }
  }
  result.graph.reserveIdsBelow(graph.nextId());
  for (const NodePtr& node : nodes) {
    result.graph.add(node);
  }
  for (const GraphOutput& output : graph.outputs()) {
    result.graph.addOutput(output);
  }
  return result;
}

}  // namespace hone
