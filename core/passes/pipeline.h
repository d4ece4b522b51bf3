#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "passes/quantization/plan.h"
#include "support/progress.h"

namespace hone {

// The graph as one pass left it.
struct PassStep {
  std::string pass;  // A stable id such as "fold-constants"; "import" for the first step.
  Graph graph;
  std::vector<Rewrite> rewrites;
  double seconds = 0;
  bool disabled = false;  // It did only what later passes need, which for most is nothing.
};

inline constexpr std::string_view kCalibratePass = "calibrate";

struct PassInfo {
  std::string_view id;
  bool required = false;  // It cannot be disabled.
};

// In the order in which they run. A pass that runs twice is there twice, and its id disables both.
std::vector<PassInfo> pipelinePasses();

using PassIds = std::set<std::string>;

// Throws UserError on an id that is unknown or required.
void checkCanDisable(const PassIds& passes);

// Runs every pass, verifying after each. The first step holds `imported`. The last has no operator but
// Reshape, in any subgraph, and each output is a Kernel, a Routine or a Result, or a Reshape of one.
std::vector<PassStep> runPipeline(Graph imported, const Progress& progress = {},
                                  const PassIds& disabled = {});

// The same, after the one step that `steps` holds. `onStep` is called each time that another is added.
void extendByPipeline(std::vector<PassStep>& steps, const Progress& progress, const PassIds& disabled,
                      const QuantizationPlan& plan, const std::function<void()>& onStep);

}  // namespace hone
