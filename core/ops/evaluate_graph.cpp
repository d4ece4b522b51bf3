#include "ops/evaluate_graph.h"

#include <unordered_map>

#include "kernel/evaluate.h"
#include "ops/operator.h"

namespace hone {
namespace {

bool sharesBytes(const Node& node) { return node.op == kReshapeOp || node.op == "Identity"; }

}  // namespace

Tensor evaluateNode(const Node& node, const NodeLookup& lookup,
                    const std::function<Tensor(NodeId)>& valueOf) {
  if (node.op == kConstantOp) {
    return node.value;
  }
  if (sharesBytes(node)) {
    return valueOf(node.inputs[0]).reshaped(node.type.shape);
  }
  const NodeKernel call = node.kernel ? NodeKernel{*node.kernel, node.inputs} : kernelOf(node, lookup);
  std::vector<Tensor> arguments;
  for (NodeId argument : call.arguments) {
    arguments.push_back(valueOf(argument));
  }
  return evaluate(call.kernel, arguments);
}

double evaluationCost(const Node& node, const NodeLookup& lookup) {
  if (node.op == kConstantOp || sharesBytes(node)) {
    return 0;
  }
  double cost = 0;
  for (const Stage& stage : kernelOf(node, lookup).kernel.stages) {
    auto points = static_cast<double>(stage.type().elementCount());
    for (const Axis& axis : stage.reduceAxes) {
      points *= static_cast<double>(fixedExtent(axis.extent));
    }
    cost += points;
  }
  return cost;
}

std::vector<Tensor> evaluate(const Graph& graph, std::span<const Tensor> inputs) {
  const std::vector<NodePtr> inputNodes = graph.inputs();
  require(inputs.size() == inputNodes.size(), "the model has {} inputs, but {} were given", inputNodes.size(),
          inputs.size());
  std::unordered_map<NodeId, Tensor> values;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Node& input = *inputNodes[i];
    require(inputs[i].type() == input.type, "the input '{}' must be {}, not {}", input.name,
            toText(input.type), toText(inputs[i].type()));
    values[input.id] = inputs[i];
  }

  const auto lookup = std::bind_front(&Graph::node, &graph);
  for (const NodePtr& node : graph.nodes()) {
    if (node->op != kInputOp) {
      values[node->id] = evaluateNode(*node, lookup, [&](NodeId id) { return values.at(id); });
    }
  }

  std::vector<Tensor> outputs;
  for (const GraphOutput& output : graph.outputs()) {
    outputs.push_back(values.at(output.node));
  }
  return outputs;
}

}  // namespace hone
