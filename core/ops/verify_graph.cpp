#include "ops/verify_graph.h"

#include <algorithm>

#include "ops/node_kernel.h"
#include "ops/operator.h"

namespace hone {
namespace {

void verifyKernelNode(const Node& node, const Graph& graph) {
  require(node.kernel && node.kernel->parameters.size() == node.inputs.size(),
          "its inputs are not its kernel's parameters");
  verify(*node.kernel);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Parameter& parameter = node.kernel->parameters[i];
    const Node& input = graph.node(node.inputs[i]);
    require(parameter.type == input.type && parameter.isWeight == (input.op == kConstantOp),
            "input {} does not fit its parameter", i);
  }
  require(node.kernel->output().type() == node.type, "its type is not its kernel's");
}

void verifyNode(const Node& node, const Graph& graph) {
  require(!node.origins.empty(), "it has no origins");
  require(std::ranges::adjacent_find(node.origins, std::greater_equal()) == node.origins.end(),
          "its origins do not ascend");
  if (node.op == kConstantOp) {
    require(node.value && node.value.type() == node.type, "its type is not its value's");
  } else if (node.op == kKernelOp) {
    verifyKernelNode(node, graph);
  } else if (node.op != kInputOp) {
    require(inferType(node, std::bind_front(&Graph::node, &graph)) == node.type,
            "its type is not its operator's");
  }
}

}  // namespace

void verify(const Graph& graph) {
  for (const NodePtr& node : graph.nodes()) {
    try {
      verifyNode(*node, graph);
    } catch (const UserError& error) {
      throw InternalError("node %{} ({}) is malformed: {}", node->id, node->op, error.what());
    }
  }
}

}  // namespace hone
