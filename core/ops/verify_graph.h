#pragma once

#include "graph/graph.h"

namespace hone {

// Throws InternalError unless each node has origins, and the type that its operator, kernel or value gives.
// Subgraphs must fit their nodes, ids must be unique, and each symbol must have a value where it is used.
void verify(const Graph& graph);

}  // namespace hone
