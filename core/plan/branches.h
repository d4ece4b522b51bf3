#pragma once

#include <vector>

#include "graph/graph.h"

namespace hone {

// Nodes that follow one another in a graph, and fall into branches that read nothing of each other. Their
// kernels are each too small to share among threads, so the threads share out the branches.
struct BranchGroup {
  size_t begin = 0;  // In Graph::nodes().
  size_t end = 0;
  std::vector<std::vector<NodeId>> branches;  // Without the inputs and constants.
  Expr isSmall;                               // Whether the kernels are small at the symbols' actual values.
};

// Which kernels may be in a branch: none; those that gain little from threads; or those of up to 16 times
// that.
enum class Branching : uint8_t { None, Small, Larger };

// In the graph's order. `graph` has been through every pass, and its subgraphs are not searched.
std::vector<BranchGroup> findBranchGroups(const Graph& graph, Branching branching = Branching::Small);

}  // namespace hone
