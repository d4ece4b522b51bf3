#pragma once

#include "passes/fusion_groups.h"

namespace hone {

// Joins groups whose shared tensor is too wide for the cache and can be computed a few rows at a time: a
// convolution with the depthwise one or the pool after it, and a depthwise one with the pointwise one after
// it.
FusionGroups joinChains(const Graph& graph, FusionGroups groups);

}  // namespace hone
