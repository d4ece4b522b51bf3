#pragma once

#include <span>

#include "graph/graph.h"

namespace hone {

// Runs a Routine node's function (runtime/routines/routines.h) in this process. `type` is the node's, with a
// value for each symbol.
Tensor evaluateRoutine(const Node& node, std::span<const Tensor> inputs, const TensorType& type);

}  // namespace hone
