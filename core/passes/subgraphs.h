#pragma once

#include <functional>

#include "passes/passes.h"

namespace hone {

using PassFunction = std::function<PassResult(const Graph&)>;

// A pass sees one graph at a time. These run it on `graph` and on each subgraph at any depth. The rewrites
// are those of `graph` itself, where an If or Loop that changed inside keeps its id and has one.

// Outer graphs first. Captures that have become constants move into the subgraphs before the pass runs there,
// and those that it leaves unread are dropped.
PassResult runFromOutside(const PassFunction& pass, const Graph& graph);
// Subgraphs first, leaving their captures as they are.
PassResult runFromInside(const PassFunction& pass, const Graph& graph);

}  // namespace hone
