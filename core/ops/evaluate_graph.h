#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ops/node_kernel.h"

namespace hone {

// The reference result of a graph, as imported or after any pass. `inputs` follow Graph::inputs().
std::vector<Tensor> evaluate(const Graph& graph, std::span<const Tensor> inputs);

// One node that is not an Input, from the values of its data inputs.
Tensor evaluateNode(const Node& node, const NodeLookup& lookup, const std::function<Tensor(NodeId)>& valueOf);

// Roughly how many operations evaluateNode takes.
double evaluationCost(const Node& node, const NodeLookup& lookup);

}  // namespace hone
