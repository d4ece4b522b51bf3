#include "passes/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ops/verify_graph.h"
#include "passes/quantization/passes.h"
#include "passes/recognize_passes.h"
#include "passes/subgraphs.h"
#include "support/error.h"

namespace hone {
namespace {

PassResult keepGraph(const Graph& graph) { return {graph}; }

struct Pass {
  std::string_view id;
  PassResult (*run)(const Graph&);                       // Null for the one that reads the quantisation plan.
  PassResult (*whenDisabled)(const Graph&) = keepGraph;  // Null for a pass that is required.
  PassResult (*traverse)(const PassFunction&, const Graph&) = runFromOutside;
};

constexpr std::array kPipeline{
    // First, because what reads only empty tensors can then be folded. No kernel can read one.
    Pass{"eliminate-empty-tensors", eliminateEmptyTensors, nullptr},
    // The later rules look for Constant operands.
    Pass{"fold-constants", foldConstants, cutShapeOperands},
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
    // Once powers and chains of Reshapes have one spelling, and before any Transpose is added.
    Pass{"recognize-functions", recognizeFunctions},
    // After it, since this would scatter a formula's nodes.
    Pass{"sink-reshapes", sinkReshapes},
    // It needs the Softmax, and looks through the Reshapes that are now next to it.
    Pass{"recognize-attention", recognizeAttention},
    Pass{"merge-products", mergeProducts},
    // Once weights are final, and while the float rules have still seen all that they can use.
    Pass{kCalibratePass, nullptr},
    Pass{"quantize-weights", quantizeWeights},
    // Before the layout changes, while a DequantizeLinear is next to its layer.
    Pass{"integer-products", makeIntegerProducts},
    // It moves a rounding only towards an integer product.
    Pass{"keep-int8", keepInt8},
    // After it, since a moved rounding may now follow a product.
    Pass{"fuse-requantization", fuseRequantization},
    Pass{"transform-layout", transformLayout},
    // Again: some of the Transposes left at the borders are only Reshapes.
    Pass{"simplify-algebra", simplifyAlgebra},
    // No rule sees inside a kernel, so this comes after them all.
    Pass{"fuse-operators", fuseOperators, makeKernelOfEachOperator},
    // Only now is it known which results are stored.
    Pass{"plan-memory", planMemory, nullptr, runFromInside},
};

// The importer has checked the model, so any error from here on is ours.
PassStep runPass(const Pass& pass, const Graph& graph, bool disabled, const QuantizationPlan& plan) try {
  const Stopwatch stopwatch;
  PassResult result = pass.run == nullptr && !disabled
                          ? calibrate(graph, plan)
                          : pass.traverse(disabled ? pass.whenDisabled : pass.run, graph);
  const double seconds = stopwatch.seconds();
  verify(result.graph);
  return {std::string(pass.id), std::move(result.graph), std::move(result.rewrites), seconds, disabled};
} catch (const std::runtime_error& error) {
  throw InternalError("in the pass {}: {}", pass.id, error.what());
}

}  // namespace

std::vector<PassInfo> pipelinePasses() {
  std::vector<PassInfo> passes;
  for (const Pass& pass : kPipeline) {
    passes.push_back({pass.id, pass.whenDisabled == nullptr});
  }
  return passes;
}

void checkCanDisable(const PassIds& passes) {
  std::set<std::string_view> optional;
  for (const Pass& pass : kPipeline) {
    if (pass.whenDisabled != nullptr) {
      optional.insert(pass.id);
    }
  }
  for (const std::string& id : passes) {
    if (!optional.contains(id)) {
      const bool exists = std::ranges::find(kPipeline, id, &Pass::id) != kPipeline.end();
      throw UserError("the pass '{}' {}; those that can be disabled are {}", id,
                      exists ? "is required" : "does not exist", fmt::join(optional, ", "));
    }
  }
}

void extendByPipeline(std::vector<PassStep>& steps, const Progress& progress, const PassIds& disabled,
                      const QuantizationPlan& plan, const std::function<void()>& onStep) {
  checkCanDisable(disabled);
  for (const Pass& pass : kPipeline) {
    progress.update(pass.id, static_cast<double>(steps.size() - 1) / kPipeline.size());
    steps.push_back(runPass(pass, steps.back().graph, disabled.contains(std::string(pass.id)), plan));
    onStep();
  }
}

std::vector<PassStep> runPipeline(Graph imported, const Progress& progress, const PassIds& disabled) {
  std::vector<PassStep> steps{{"import", std::move(imported)}};
  extendByPipeline(steps, progress, disabled, {}, [] {});
  return steps;
}

}  // namespace hone
