#pragma once

#include <vector>

#include "graph/graph.h"
#include "passes/context.h"

// The graph passes, one a file. Each keeps the graph's inputs and the values of its outputs. One that
// has choices to make takes a context, and asks that.
namespace hone {

struct PassResult {
  Graph graph;
  std::vector<Rewrite> rewrites;
};

// Makes each result with no elements a constant, and takes such operands out of Concat.
PassResult eliminateEmptyTensors(const Graph& graph);

// Evaluates what depends only on constants and shapes, and cuts nodes off from their shape operands.
PassResult foldConstants(const Graph& graph);
// Only the second half of that, which the later passes rely on.
PassResult cutShapeOperands(const Graph& graph);

// Removes nodes that return their input unchanged.
PassResult eliminateNoOps(const Graph& graph);

// Removes nodes that no output or effect depends on.
PassResult eliminateDeadCode(const Graph& graph);

// Merges nodes that do the same to the same inputs, and small constants that are equal.
PassResult eliminateCommonSubexpressions(const Graph& graph);

// Folds BatchNormalization into the Conv or Gemm before it, or else makes it a multiply and an add.
PassResult foldBatchNorm(const Graph& graph);

// Applies a table of identities and strength reductions.
PassResult simplifyAlgebra(const Graph& graph);

// Puts channels last in convolutions, pools and what lies between them.
PassResult transformLayout(const Graph& graph, PassContext& context);

// Makes transposed convolutions, and those with few filters, ordinary ones whose results are then overlapped.
PassResult splitConvolutions(const Graph& graph, PassContext& context);

// Stores a product's float32 weights in 16 bits, where that loses nothing and the product may wait on them.
PassResult narrowWeights(const Graph& graph);

// Stacks a sum that must be stored with its normalisation, so that one kernel can give both.
PassResult stackResults(const Graph& graph, PassContext& context);

// Turns every operator but a view into a Kernel node, several to a kernel where that saves a trip to memory.
PassResult fuseOperators(const Graph& graph, PassContext& context);
// The same with one operator to a kernel.
PassResult makeKernelOfEachOperator(const Graph& graph);

// Removes each kernel that only concatenates, where its inputs can be written inside its result.
PassResult joinConcatsInPlace(const Graph& graph);

}  // namespace hone
