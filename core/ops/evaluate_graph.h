#pragma once

#include <functional>
#include <span>
#include <vector>

#include "expr/symbol.h"
#include "ops/node_kernel.h"

namespace hone {

struct EvaluationHooks {
  // Stands in for the reference evaluator of kernels, in subgraphs too. The kernel has no symbols.
  std::function<Tensor(const Kernel&, std::span<const Tensor> arguments)> runKernel;
  // Gets each node of the outermost graph that has a value, in order.
  std::function<void(const Node&, const Tensor&)> onValue;
  uint64_t seed = 0;  // Random numbers are those of a library's first run after it was given this seed.
};

// The reference result of a graph, as imported or after any pass. `inputs` follow Graph::inputs(), and
// give the symbols their values. A Require that fails is a UserError.
std::vector<Tensor> evaluate(const Graph& graph, std::span<const Tensor> inputs,
                             const EvaluationHooks& hooks = {});

// One operator, Constant or Kernel, from the values of its data inputs.
Tensor evaluateNode(const Node& node, const NodeLookup& lookup, const std::function<Tensor(NodeId)>& valueOf,
                    const SymbolValues& symbols = {}, const EvaluationHooks& hooks = {});

// Roughly how many operations evaluateNode takes.
double evaluationCost(const Node& node, const NodeLookup& lookup);

}  // namespace hone
