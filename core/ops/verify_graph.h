#pragma once

#include "graph/graph.h"

namespace hone {

// Throws InternalError unless each node has origins, and the type that its operator, kernel or value gives.
void verify(const Graph& graph);

}  // namespace hone
