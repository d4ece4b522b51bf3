#pragma once

#include <functional>

#include "passes/passes.h"

namespace hone {

using PassFunction = std::function<PassResult(const Graph&)>;

// A pass sees one graph at a time. This runs it on `graph`, and then on each subgraph at any depth. Captures
// that have become constants move into the subgraphs before the pass runs there, and those that it leaves
// unread are dropped, as are needless copies of their outputs. The rewrites are those of `graph` itself,
// where an If or Loop that changed inside keeps its id and has one.
PassResult runAtEveryDepth(const PassFunction& pass, const Graph& graph);

}  // namespace hone
