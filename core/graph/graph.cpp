#include "graph/graph.h"

#include <algorithm>
#include <iterator>

#include "support/error.h"

namespace hone {
namespace {

template <typename Fields>
Fields& expectFields(Fields* fields, const Node& node, std::string_view kind) {
  if (fields == nullptr) {
    throw InternalError("node %{} ({}) is not {}", node.id, node.op, kind);
  }
  return *fields;
}

}  // namespace

const Tensor& Node::value() const { return expectFields(std::get_if<Tensor>(&own), *this, "a constant"); }
const KernelCall& Node::call() const {
  return expectFields(std::get_if<KernelCall>(&own), *this, "a kernel");
}

const Control& Node::control() const {
  return expectFields(std::get_if<Control>(&own), *this, "an If or a Loop");
}

Control& Node::control() { return expectFields(std::get_if<Control>(&own), *this, "an If or a Loop"); }

std::span<const std::shared_ptr<const Graph>> Node::subgraphs() const {
  const auto* fields = std::get_if<Control>(&own);
  return fields != nullptr ? fields->subgraphs : std::span<const std::shared_ptr<const Graph>>();
}

std::span<const Expr> Node::defines() const {
  if (const auto* defined = std::get_if<DefinedSymbol>(&own)) {
    return {&defined->symbol, 1};
  }
  const auto* fields = std::get_if<Control>(&own);
  return fields != nullptr ? fields->defines : std::span<const Expr>();
}

std::span<const std::string> Node::fusedOps() const {
  const auto* fields = std::get_if<KernelCall>(&own);
  return fields != nullptr ? fields->fusedOps : std::span<const std::string>();
}

void Graph::add(NodePtr node) {
  expect(!contains(node->id), "a node's id is unique");
  expect(std::ranges::all_of(node->inputs, [&](NodeId input) { return contains(input); }),
         "a node follows its inputs");
  reserveIdsBelow(node->id + 1);
  positions_[node->id] = nodes_.size();
  nodes_.push_back(std::move(node));
}

void Graph::addOutput(GraphOutput output) {
  expect(contains(output.node), "an output is a node of the graph");
  outputs_.push_back(std::move(output));
}

const Node& Graph::node(NodeId id) const {
  const auto found = positions_.find(id);
  expect(found != positions_.end(), "the node is in the graph");
  return *nodes_[found->second];
}

std::vector<NodePtr> Graph::inputs() const {
  std::vector<NodePtr> inputs;
  std::ranges::copy_if(nodes_, std::back_inserter(inputs),
                       [](const NodePtr& node) { return node->op == kInputOp; });
  return inputs;
}

void Graph::reserveIdsBelow(NodeId id) { nextId_ = std::max(nextId_, id); }

}  // namespace hone
