#include "passes/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "ops/verify_graph.h"
#include "passes/quantization/passes.h"
#include "passes/recognize_passes.h"
#include "passes/subgraphs.h"
#include "support/error.h"

namespace hone {
namespace {

PassResult keepGraph(const Graph& graph) { return {graph}; }

// For a pass that needs no context.
template <PassResult (*kRun)(const Graph&)>
PassResult plain(const Graph& graph, PassContext&) {
  return kRun(graph);
}

struct Pass {
  std::string_view id;
  PassResult (*run)(const Graph&, PassContext&);
  PassResult (*whenDisabled)(const Graph&) = keepGraph;  // Null for a pass that is required.
  bool entersSubgraphs = true;
};

constexpr std::array kPipeline{
    // First, because what reads only empty tensors can then be folded. No kernel can read one.
    Pass{"eliminate-empty-tensors", plain<eliminateEmptyTensors>, nullptr},
    // The later rules look for Constant operands.
    Pass{"fold-constants", plain<foldConstants>, cutShapeOperands},
    // They also look at a node's producer, which an Identity would hide.
    Pass{"eliminate-no-ops", plain<eliminateNoOps>},
    // A dead user would keep its operand from being folded or fused. Later passes remove what they orphan.
    Pass{"eliminate-dead-code", plain<eliminateDeadCode>},
    // Before any constant is rewritten, while equal nodes still have the same operands.
    Pass{"eliminate-common-subexpressions", plain<eliminateCommonSubexpressions>},
    // Before the layout changes, while the channel is dimension 1.
    Pass{"fold-batch-norm", plain<foldBatchNorm>},
    // Before the layout changes, while a Pad is next to its Conv.
    Pass{"simplify-algebra", plain<simplifyAlgebra>},
    // Once powers and chains of Reshapes have one spelling, and before any Transpose is added.
    Pass{"recognize-functions", plain<recognizeFunctions>},
    // After it, since this would scatter a formula's nodes.
    Pass{"sink-reshapes", plain<sinkReshapes>},
    // It needs the Softmax, and looks through the Reshapes that are now next to it.
    Pass{"recognize-attention", plain<recognizeAttention>},
    Pass{"merge-products", mergeProducts},
    // Once weights are final, and while the float rules have still seen all that they can use.
    Pass{kCalibratePass, calibrate, keepGraph, false},
    Pass{"quantize-weights", plain<quantizeWeights>},
    // Before the layout changes, while a DequantizeLinear is next to its layer.
    Pass{"integer-products", plain<makeIntegerProducts>},
    // It moves a rounding only towards an integer product.
    Pass{"keep-int8", plain<keepInt8>},
    // After it, since a moved rounding may now follow a product.
    Pass{"fuse-requantization", plain<fuseRequantization>},
    Pass{"transform-layout", transformLayout},
    // After it, so that the two halves share a layout.
    Pass{"split-convolutions", splitConvolutions},
    // Again: some of the Transposes left at the borders are only Reshapes.
    Pass{"simplify-algebra", plain<simplifyAlgebra>},
    // Once the layers are those that will run.
    Pass{kLowerPrecisionPass, lowerPrecision},
    // Last of the rules, since the others look for float32 constants.
    Pass{"narrow-weights", plain<narrowWeights>},
    // No rule sees through a Stack.
    Pass{"stack-results", stackResults},
    // No rule sees inside a kernel, so this comes after them all.
    Pass{"fuse-operators", fuseOperators, makeKernelOfEachOperator},
    // Only now is it known which results are stored. plan/memory.h places them in the graph that this leaves.
    Pass{"plan-memory", plain<joinConcatsInPlace>, nullptr},
};

// The importer has checked the model, so any error from here on is ours.
PassStep runPass(const Pass& pass, const Graph& graph, const PipelineOptions& options) try {
  const Stopwatch stopwatch;
  const bool disabled = options.disabled.contains(std::string(pass.id));
  PassContext context(options.choices, options.quantization);
  const auto run = [&](const Graph& each) {
    return disabled ? pass.whenDisabled(each) : pass.run(each, context);
  };
  PassResult result = pass.entersSubgraphs ? runAtEveryDepth(run, graph) : run(graph);
  const double seconds = stopwatch.seconds();
  verify(result.graph);
  return {std::string(pass.id), std::move(result.graph), std::move(result.rewrites), seconds, disabled,
          context.choices()};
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

void extendByPipeline(std::vector<PassStep>& steps, const PipelineOptions& options, const Progress& progress,
                      const std::function<void()>& onStep) {
  checkCanDisable(options.disabled);
  for (const Pass& pass : std::span(kPipeline).subspan(steps.size() - 1)) {
    progress.update(pass.id, static_cast<double>(steps.size() - 1) / kPipeline.size());
    steps.push_back(runPass(pass, steps.back().graph, options));
    onStep();
  }
}

}  // namespace hone
