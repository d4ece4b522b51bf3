#pragma once

#include <functional>
#include <span>
#include <vector>

#include "expr/symbol.h"
#include "ops/node_kernel.h"

namespace hone {

// The reference result of a graph, as imported or after any pass. `inputs` follow Graph::inputs(), and
// give the symbols their values. A Require that fails is a UserError.
std::vector<Tensor> evaluate(const Graph& graph, std::span<const Tensor> inputs);

// One operator, Constant, Kernel or Routine, from the values of its data inputs.
Tensor evaluateNode(const Node& node, const NodeLookup& lookup, const std::function<Tensor(NodeId)>& valueOf,
                    const SymbolValues& symbols = {});

// Roughly how many operations evaluateNode takes.
double evaluationCost(const Node& node, const NodeLookup& lookup);

}  // namespace hone
