#pragma once

#include "passes/fusion_groups.h"

// The later rounds of fusion, each of which joins groups that have an anchor.
namespace hone {

// Joins two products of one input, where the second's tail alone reads the first's result.
FusionGroups joinGates(const Graph& graph, FusionGroups groups, PassContext& context);

// Joins groups that the scheduler can compute together, a few rows at a time (kernel/chain.h). By default it
// does so where their shared tensor is too wide for the cache: a convolution with the depthwise one or the
// pool after it, and a depthwise one with the pointwise one after it.
FusionGroups joinChains(const Graph& graph, FusionGroups groups, PassContext& context);

std::vector<const Node*> anchorsOf(const std::vector<NodeId>& members, const Graph& graph);
// As operands and as outputs.
std::unordered_map<NodeId, int> countUses(const Graph& graph);
// The members of both. The widening of a constant may be in each.
std::vector<NodeId> joinedMembers(std::vector<NodeId> earlier, const std::vector<NodeId>& later);

}  // namespace hone
