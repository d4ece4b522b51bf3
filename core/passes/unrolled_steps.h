#pragma once

#include "passes/rewriter.h"

namespace hone {

// A network that is unrolled over many steps slices its input once a step, and concatenates all the steps'
// results. These rules let its steps share their kernels, and keep each kernel small.
std::vector<Rule> rulesForUnrolledSteps(const Graph& graph);

}  // namespace hone
