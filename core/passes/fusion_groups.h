#pragma once

#include <unordered_map>
#include <vector>

#include "passes/context.h"

namespace hone {

constexpr size_t kMaxFusedOperators = 32;

// The operators that share a kernel, in the graph's order, under the id of the last. Only that one is used
// outside its group, and only a chain or a gate has more than one anchor. Every operator but a view is in a
// group, and the widening of a float16 constant may be in several.
using FusionGroups = std::unordered_map<NodeId, std::vector<NodeId>>;

FusionGroups findFusionGroups(const Graph& graph, PassContext& context);

}  // namespace hone
