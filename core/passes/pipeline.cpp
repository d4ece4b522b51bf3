#include "passes/pipeline.h"

#include <array>

#include "ops/verify_graph.h"
#include "passes/passes.h"
#include "support/error.h"

namespace hone {
namespace {

struct Pass {
  std::string_view id;
  PassResult (*run)(const Graph&);
};

constexpr std::array kPipeline{
    // First, because what reads only empty tensors can then be folded.
    Pass{"eliminate-empty-tensors", eliminateEmptyTensors},
    // The later rules look for Constant operands.
    Pass{"fold-constants", foldConstants},
    // They also look at a node's producer, which an Identity would hide.
    Pass{"eliminate-no-ops", eliminateNoOps},
    // A dead user would keep its operand from being folded or fused. Later passes remove what they orphan.
    Pass{"eliminate-dead-code", eliminateDeadCode},
    // Before any constant is rewritten, while equal nodes still have the same operands.
    Pass{"eliminate-common-subexpressions", eliminateCommonSubexpressions},
    // Before the layout changes, while the channel is dimension 1.
    Pass{"fold-batch-norm", foldBatchNorm},
    // Before the layout changes, while a Pad is next to its Conv.
    Pass{"simplify-algebra", simplifyAlgebra},
    Pass{"transform-layout", transformLayout},
    // Again: some of the Transposes left at the borders are only Reshapes.
    Pass{"simplify-algebra", simplifyAlgebra},
    // No rule sees inside a kernel, so this comes after them all.
    Pass{"fuse-operators", fuseOperators},
    // Only now is it known which results are stored.
    Pass{"plan-memory", planMemory},
};

// The importer has checked the model, so any error from here on is ours.
PassStep runPass(const Pass& pass, const Graph& graph) try {
  const Stopwatch stopwatch;
  PassResult result = pass.run(graph);
  const double seconds = stopwatch.seconds();
  verify(result.graph);
  return {std::string(pass.id), std::move(result.graph), std::move(result.rewrites), seconds};
} catch (const std::runtime_error& error) {
  throw InternalError("in the pass {}: {}", pass.id, error.what());
}

}  // namespace

std::vector<PassStep> runPipeline(Graph imported, const Progress& progress) {
  std::vector<PassStep> steps{{"import", std::move(imported)}};
  for (const Pass& pass : kPipeline) {
    progress.update(pass.id, static_cast<double>(steps.size() - 1) / kPipeline.size());
    steps.push_back(runPass(pass, steps.back().graph));
  }
  return steps;
}

}  // namespace hone
