#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ops/stage_builder.h"

namespace hone {

using NodeLookup = std::function<const Node&(NodeId)>;

struct NodeKernel {
  Kernel kernel;
  std::vector<NodeId> arguments;  // One for each parameter.
  std::vector<ShapeCondition> conditions;
};

// The stages of `members`, which are operators in the graph's order; the last gives the result. Throws
// UserError where an operator's type rule does.
NodeKernel kernelOf(std::span<const Node* const> members, const NodeLookup& lookup);
NodeKernel kernelOf(const Node& node, const NodeLookup& lookup);

TensorType inferType(const Node& node, const NodeLookup& lookup);

}  // namespace hone
