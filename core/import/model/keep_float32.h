#pragma once

#include "graph/graph.h"

namespace hone::onnx_import {

// Makes every operator on float16 or bfloat16 compute in float32 and yield float32, in subgraphs too. Values
// are rounded only at the graph's outputs and at each RoundToHalf, which becomes a Cast. What is only moved,
// as a table is by a lookup, stays as it is. Nodes keep their ids, and each new one is a Cast.
//
// This decides what a model means, so it ends the import and is no pass of the pipeline: the imported graph
// is what those are checked against.
Graph keepFloat32(const Graph& graph);

}  // namespace hone::onnx_import
