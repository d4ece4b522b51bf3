#pragma once

#include "passes/passes.h"

// The passes for transformers. They go by structure, never by names or sizes; see docs/passes.md.
namespace hone {

// Makes one node of a LayerNorm, RMSNorm, GELU or softmax that is spelled out.
PassResult recognizeFunctions(const Graph& graph);

// Moves element-wise nodes ahead of a Reshape that parts them from a product, so that they fuse with it.
PassResult sinkReshapes(const Graph& graph);

// Makes one node of two products with a softmax between them, with their scales, masks and transposes.
PassResult recognizeAttention(const Graph& graph);

// Makes one product of those that give an attention its queries, keys and values from the same tensor.
PassResult mergeProducts(const Graph& graph, PassContext& context);

}  // namespace hone
