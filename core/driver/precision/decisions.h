#pragma once

#include <set>
#include <vector>

#include "graph/graph.h"

// A *decision* turns floats into an integer, as ArgMax, TopK, Round and a cast do. The least error may tip
// it, and change all that follows by any amount, so no bound on an error can hold across one.
namespace hone {

struct Decisions {
  // The nodes, at any depth, that lead to a decision that further layers follow, such as a speech model's
  // durations. They keep their precision.
  std::set<NodeId> pinned;
  // The float outputs that follow no decision in doubt, and the floats from which the last ones are taken.
  std::vector<NodeId> judged;
};

Decisions findDecisions(const Graph& imported);

}  // namespace hone
