#pragma once

#include <string_view>
#include <vector>

#include "ops/node_kernel.h"
#include "passes/context.h"

namespace hone {

// `kind` says what is asked. `circumstance` is whatever else the best answer depends on, such as an earlier
// one.
Site siteOf(std::string_view kind, std::vector<NodeId> nodes, const NodeLookup& lookup,
            std::string_view circumstance = {});

}  // namespace hone
