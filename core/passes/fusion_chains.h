#pragma once

#include "passes/fusion_groups.h"

namespace hone {

// Joins groups that the scheduler can compute together, a few rows at a time (kernel/chain.h). By default it
// does so where their shared tensor is too wide for the cache: a convolution with the depthwise one or the
// pool after it, and a depthwise one with the pointwise one after it.
FusionGroups joinChains(const Graph& graph, FusionGroups groups, PassContext& context);

}  // namespace hone
