#pragma once

#include <string>

#include "passes/passes.h"
#include "passes/pipeline.h"

namespace hone::testing {

// What every pass must keep true. Each returns the first fault that it finds, or an empty string.

// The outputs agree on seeded inputs.
std::string numberFault(const Graph& before, const Graph& after);
// The rewrites account for each node that went or came, and no id is used again.
std::string recordFault(const Graph& before, const PassResult& result);
// No result in the arena is overwritten before its last use, and all are aligned.
std::string memoryFault(const Graph& graph);
// All three hold from the first step to the last, in which every operator is in a kernel.
std::string pipelineFault(const std::vector<PassStep>& steps);

std::vector<PassStep> runPipeline(Graph imported, const PipelineOptions& options = {},
                                  const Progress& progress = {});

// The pass with every choice left to its default.
template <PassResult (*kPass)(const Graph&, PassContext&)>
PassResult withDefaults(const Graph& graph) {
  PassContext context;
  return kPass(graph, context);
}

}  // namespace hone::testing
