#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "codegen/kernel_cache.h"
#include "graph/graph.h"
#include "support/progress.h"

namespace hone {

using NodeValues = std::unordered_map<NodeId, Tensor>;

// Computes a graph, as imported or after any pass, one node at a time with no pass, record or memory plan.
// The interpreter alone would take minutes over a real network, so large nodes are compiled, and the
// interpreter checks a sample of each one's elements.
class GraphRunner {
 public:
  // `inputs` follow Graph::inputs(), and have their types.
  explicit GraphRunner(std::span<const Tensor> inputs) : inputs_(inputs.begin(), inputs.end()) {}

  std::vector<Tensor> outputsOf(const Graph& graph, const Progress& progress);
  NodeValues valuesOf(const Graph& graph, const Progress& progress);  // Of every node.

 private:
  NodeValues run(const Graph& graph, bool keepsAll, const Progress& progress);
  Tensor compute(const Graph& graph, const Node& node, const NodeValues& values);

  std::vector<Tensor> inputs_;
  KernelCache compiled_;
};

}  // namespace hone
