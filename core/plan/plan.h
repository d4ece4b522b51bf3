#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "graph/metadata.h"
#include "lower/lower.h"
#include "plan/kernel_label.h"
#include "plan/memory.h"
#include "plan/steps.h"
#include "plan/weights.h"

namespace hone {

// A model's input or output.
struct Port {
  std::string name;
  TensorType type;
  std::vector<std::string> dimensionNames;  // For each axis; empty unless it is open and the file names it.
  std::vector<Expr> extents;  // If any dimension is open, the variables that hold this run's shape.
  int64_t copySlot = 0;       // For an input, the slot that takes a copy of an earlier output.
};

std::string typeText(const Port& port);  // "f32[batch, 3, ?, ?]"

// Code that the host program calls: a kernel, with the strides that some of its calls need, or a routine.
struct HostFunction {
  LoopProgram program;
  std::vector<Expr> symbols;  // The kernel's, in the order of a call's numbers.
  std::string routine;        // Its symbol in the runtime.
};

// The host program: what a library does in one run, and where everything lies.
struct Plan {
  std::vector<HostFunction> functions;
  std::vector<KernelLabel> labels;  // For each kernel, and then for each routine.
  std::vector<size_t> calls;        // The label of each Kernel and Routine node, subgraphs' in their place.
  host::Steps steps;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  ModelMetadata metadata;
  std::map<std::string, std::string> choices;  // The graph's answers that are not the defaults, by site.
  WeightLayout weights;
  std::vector<Slot> slotTable;  // Qt defines `slots` as a macro.
  int64_t arenaBytes = 0;
  int64_t stagingBytes = 0;

  int64_t typicalBytes() const;  // The arena's, and those that slots grow to at the typical shapes.
};

// A kernel's code for the sizes at which the guard, an expression of its symbols, holds.
struct LoweredVariant {
  Expr guard;
  LoweredKernel kernel;
};

// A call takes the first whose guard holds, or else the last.
using LoweredVariants = std::vector<LoweredVariant>;

// A graph that has been through every pass.
struct FinalGraph {
  const Graph& graph;
  const MemoryPlan& memory;
  std::map<NodeId, size_t> kernelOf;  // Each Kernel node's position in `kernels` and `labels`.
  std::map<std::string, std::string> dimensionNames;  // By symbol.
  ModelMetadata metadata;
};

// `fallback` takes over a run in which a check of `main` fails, and so it says which shapes the library
// takes. Its calls come after those of `main`.
Plan makePlan(const FinalGraph& main, const std::vector<LoweredVariants>& kernels,
              std::vector<KernelLabel> labels, const std::optional<FinalGraph>& fallback = {});

}  // namespace hone
