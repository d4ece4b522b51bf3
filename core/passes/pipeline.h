#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "passes/context.h"
#include "support/progress.h"

namespace hone {

// The graph as one pass left it.
struct PassStep {
  std::string pass;  // A stable id such as "fold-constants"; "import" for the first step.
  Graph graph;
  std::vector<Rewrite> rewrites;
  double seconds = 0;
  bool disabled = false;             // It did only what later passes need, which for most is nothing.
  std::vector<GraphChoice> choices;  // Those that it made, in subgraphs too.
};

inline constexpr std::string_view kCalibratePass = "calibrate";
inline constexpr std::string_view kLowerPrecisionPass = "lower-precision";

struct PassInfo {
  std::string_view id;
  bool required = false;  // It cannot be disabled.
};

// In the order in which they run. A pass that runs twice is there twice, and its id disables both.
std::vector<PassInfo> pipelinePasses();

using PassIds = std::set<std::string>;

// Throws UserError on an id that is unknown or required.
void checkCanDisable(const PassIds& passes);

struct PipelineOptions {
  PassIds disabled;
  QuantizationPlan quantization;
  ChoiceOverrides choices;
};

// Runs every pass after the steps that `steps` holds, the import among them, verifying the graph and calling
// `onStep` after each. The last step has no operator but views, in any subgraph, and each output is a Kernel,
// a Routine or a Result, or a Reshape of one.
void extendByPipeline(
    std::vector<PassStep>& steps, const PipelineOptions& options, const Progress& progress = {},
    const std::function<void()>& onStep = [] {});

}  // namespace hone
