#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "driver/model/variants.h"
#include "graph/graph.h"
#include "kernel/symbols.h"
#include "schedule/gpu/obstacle.h"

namespace hone {

// One distinct kernel of a model: the unit that is scheduled, tuned and compiled.
struct Task {
  std::string name;  // From its operators and unique in the model, such as "conv_add_relu_2".
  std::shared_ptr<const Kernel> kernel;   // At the typical sizes: what sketches see, and records go by.
  std::vector<NodeId> nodes;              // Those of the final graph that run it.
  double flops = 0;                       // Of one run.
  std::shared_ptr<const Kernel> general;  // With its symbols: what is measured, listed and exported.
  std::string contentHash;                // Of `general`. Unlike the name, it follows from nothing else.
  std::vector<Variant> variants;          // As variantsOf gives them. A library holds those that it needs.
  GpuObstacle gpuObstacle = GpuObstacle::None;

  const Variant& typical() const;
  Kernel kernelOf(const Variant& variant) const { return withEstimates(*general, variant.sizes); }
};

// In order of first use, each with its typical variant alone. `graph` has been through every pass.
std::vector<Task> tasksOf(const Graph& graph);

// Gives the graph's tasks their other variants. `givenSizes` are values of the inputs' symbols.
void addVariants(std::vector<Task>& tasks, const Graph& graph, std::span<const SymbolValues> givenSizes);

}  // namespace hone
