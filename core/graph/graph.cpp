#include "graph/graph.h"

#include <algorithm>
#include <iterator>

#include "support/error.h"

namespace hone {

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
