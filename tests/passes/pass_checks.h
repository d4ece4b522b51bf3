#pragma once

#include <string>

#include "passes/passes.h"

namespace hone::testing {

// What every pass must keep true. Each returns the first fault that it finds, or an empty string.

// The outputs agree on seeded inputs.
std::string numberFault(const Graph& before, const Graph& after);
// The rewrites account for each node that went or came, and no id is used again.
std::string recordFault(const Graph& before, const PassResult& result);
// No result in the arena is overwritten before its last use, and all are aligned.
std::string memoryFault(const Graph& graph);

}  // namespace hone::testing
