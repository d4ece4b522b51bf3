#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "plan/kernel_label.h"
#include "schedule/lower.h"

namespace hone {

// The values are the runtime's.
enum class Space : uint8_t { Input, Arena, Weights };

struct Location {
  Space space = Space::Arena;
  int64_t offset = 0;  // In bytes; for an input, its position.
};

struct Call {
  size_t kernel = 0;
  std::vector<Location> arguments;  // For each of its buffers.
};

// A model's input or output.
struct Port {
  std::string name;
  TensorType type;
  int64_t offset = 0;  // In the arena: an output, or room to copy an input that was an earlier output.
};

// A run of the library's weights: `sources[0]` itself, or what `preparation` computes from `sources`.
struct WeightBlock {
  int64_t offset = 0;
  std::vector<Tensor> sources;
  std::optional<Kernel> preparation;
};

// The host program: what a library does in one run, and where everything lies.
struct Plan {
  std::vector<LoopProgram> kernels;
  std::vector<KernelLabel> labels;  // For each kernel.
  std::vector<Call> calls;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<WeightBlock> weights;  // By rising offset.
  int64_t weightBytes = 0;
  int64_t arenaBytes = 0;
};

// `graph` has been through every pass. `kernelOf` gives each Kernel node's position in `kernels`.
Plan makePlan(const Graph& graph, const std::vector<LoweredKernel>& kernels,
              const std::map<NodeId, size_t>& kernelOf);

}  // namespace hone
