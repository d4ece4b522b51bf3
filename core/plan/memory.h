#pragma once

#include <map>
#include <vector>

#include "graph/graph.h"
#include "plan/branches.h"
#include "plan/slots.h"

namespace hone {

// Where each result lies, in subgraphs too. Both maps go by the owners of graph/storage.h.
struct MemoryPlan {
  ArenaOffsets offsets;  // Of the results of fixed shape.
  // Positions in `slotTable`. A result of open shape has one. An If or a Loop has one for each result, and a
  // Loop then has one more, for the number of its iteration. An input of the model has one for a copy of it.
  std::map<NodeId, std::vector<int64_t>> slotsOf;
  std::vector<Slot> slotTable;
  int64_t arenaBytes = 0;         // With the slots.
  std::vector<Rewrite> rewrites;  // For each offset in the outermost graph, whether the arena had to grow.
  std::map<NodeId, BranchGroup> groups;  // By the first node. Their branches share no memory.
};

// `graph` has been through every pass. Memory is used again once its last reader has run, and a result never
// overlaps the inputs of its own kernel.
MemoryPlan planMemory(const Graph& graph,
                      Branching branching = Branching::Small);  // Subgraphs have the default.

}  // namespace hone
