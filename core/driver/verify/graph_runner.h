#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "codegen/cpu/kernel_cache.h"
#include "graph/graph.h"
#include "support/progress.h"

namespace hone {

using NodeValues = std::unordered_map<NodeId, Tensor>;

// Computes a graph, as imported or after any pass, one node at a time with no pass, record or memory plan.
// The interpreter alone would take minutes over a real network, so large nodes are compiled, and the
// interpreter checks a sample of each one's elements.
class GraphRunner {
 public:
  // `inputs` follow Graph::inputs(), and fit their types. `seed` is as Library has it.
  // `roundingBias` is added to whatever is rounded to a whole number, and so decides ties.
  explicit GraphRunner(std::span<const Tensor> inputs, uint64_t seed = 0, double roundingBias = 0)
      : inputs_(inputs.begin(), inputs.end()), seed_(seed), roundingBias_(roundingBias) {}

  std::vector<Tensor> outputsOf(const Graph& graph, const Progress& progress);
  NodeValues valuesOf(const Graph& graph, const Progress& progress);  // Of every node outside subgraphs.
  // `onValue` sees those same nodes, and may change a value before later nodes read it.
  std::vector<Tensor> run(const Graph& graph, const std::function<void(const Node&, const Tensor&)>& onValue,
                          const Progress& progress);

 private:
  Tensor compute(const Kernel& kernel, std::span<const Tensor> arguments);

  std::vector<Tensor> inputs_;
  uint64_t seed_;
  double roundingBias_;
  KernelCache compiled_;
};

}  // namespace hone
