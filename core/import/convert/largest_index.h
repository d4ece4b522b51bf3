#pragma once

#include "import/model/graph_builder.h"

namespace hone::onnx_import {

// The largest of the indices in a tensor that counts along open dimensions, as a formula of those. With a
// `depth` above 1 the last axis holds that many coordinates, and this is for the one at `entry`. Null if it
// cannot be told. It guides guesses, and proves nothing.
Expr largestIndex(GraphBuilder& graph, NodeId indices, size_t entry, size_t depth);

}  // namespace hone::onnx_import
