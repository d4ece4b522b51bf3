#include "import/onnx/graph_builder.h"

#include <algorithm>
#include <set>

#include "ops/evaluate_graph.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

constexpr double kMaxShapeOperations = 1e8;

}  // namespace

NodeId GraphBuilder::add(Node node) {
  const NodeId id = graph_.nextId();
  node.id = id;
  node.origins = {id};
  if (findOperator(node.op) != nullptr) {
    node.type = inferType(node, std::bind_front(&Graph::node, &graph_));
  }
  if (node.op != kInputOp &&
      std::ranges::all_of(dataInputs(node), [&](NodeId input) { return isKnown(input); })) {
    known_.insert(id);
  }
  graph_.add(std::make_shared<const Node>(std::move(node)));
  return id;
}

NodeId GraphBuilder::addConstant(std::string name, Tensor value) {
  return add({.op = std::string(kConstantOp), .name = std::move(name), .type = value.type(), .value = value});
}

void GraphBuilder::bind(const std::string& tensor, NodeId id) {
  require(!file_.initializers.contains(tensor) && bindings_.emplace(tensor, id).second,
          "the tensor '{}' is defined twice", tensor);
}

NodeId GraphBuilder::resolve(const std::string& tensor) {
  if (const auto bound = bindings_.find(tensor); bound != bindings_.end()) {
    return bound->second;
  }
  const auto initializer = file_.initializers.find(tensor);
  require(initializer != file_.initializers.end(), "nothing defines the tensor '{}'", tensor);
  try {
    return bindings_[tensor] = addConstant(tensor, initializer->second());
  } catch (const UserError& error) {
    throw UserError("initializer '{}': {}", tensor, error.what());
  }
}

Tensor GraphBuilder::valueOf(NodeId id) {
  std::set<NodeId> missing;  // Ids ascend from producers to users.
  for (std::vector<NodeId> pending{id}; !pending.empty();) {
    const NodeId next = pending.back();
    pending.pop_back();
    if (!values_.contains(next) && missing.insert(next).second) {
      std::ranges::copy(dataInputs(node(next)), std::back_inserter(pending));
    }
  }

  const auto lookup = std::bind_front(&Graph::node, &graph_);
  double cost = 0;
  for (NodeId next : missing) {
    cost += evaluationCost(node(next), lookup);
  }
  require(cost <= kMaxShapeOperations, "working out '{}' takes {:.0f} operations, and the limit is {:.0f}",
          node(id).name, cost, kMaxShapeOperations);
  for (NodeId next : missing) {
    values_[next] = evaluateNode(node(next), lookup, [&](NodeId input) { return values_.at(input); });
  }
  return values_.at(id);
}

Graph GraphBuilder::finish() && {
  require(!file_.outputs.empty(), "the model has no outputs");
  for (const std::string& output : file_.outputs) {
    graph_.addOutput({output, resolve(output)});
  }
  return std::move(graph_);
}

}  // namespace hone::onnx_import
