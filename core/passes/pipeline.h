#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"
#include "support/progress.h"

namespace hone {

// The graph as one pass left it.
struct PassStep {
  std::string pass;  // A stable id such as "fold-constants"; "import" for the first step.
  Graph graph;
  std::vector<Rewrite> rewrites;
  double seconds = 0;
};

// Runs every pass, verifying after each. The first step holds `imported`. The last has only Input, Constant,
// Reshape and Kernel nodes; each Kernel has an arena offset, and each output is a Kernel or a Reshape of one.
std::vector<PassStep> runPipeline(Graph imported, const Progress& progress = {});

}  // namespace hone
