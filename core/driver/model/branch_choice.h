#pragma once

#include <string_view>

#include "passes/context.h"
#include "plan/branches.h"

namespace hone {

inline constexpr std::string_view kBranchesSite = "branches";

// A final graph has one such site, if its answers differ. They change no kernel.
Branching chooseBranching(const Graph& graph, PassContext& context);

}  // namespace hone
