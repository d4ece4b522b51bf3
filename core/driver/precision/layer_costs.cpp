#include "driver/precision/layer_costs.h"

#include <algorithm>
#include <cmath>

#include "driver/inspect/profile.h"
#include "driver/precision/calibration.h"
#include "graph/control.h"
#include "graph/storage.h"
#include "kernel/conversion.h"
#include "ops/attention.h"
#include "passes/quantization/passes.h"
#include "passes/rewriter.h"
#include "support/progress_part.h"

namespace hone {
namespace {

// In place of infinity, which JSON lacks.
constexpr double kHopelessError = 1e6;

Tensor scalarOf(int64_t value) {
  Tensor tensor({DType::Int64, {}});
  tensor.values<int64_t>()[0] = value;
  return tensor;
}

// With one more input, an i64 scalar, after the others.
Graph withSelector(const Graph& source) {
  Graph graph;
  graph.reserveIdsBelow(source.nextId());
  std::ranges::for_each(source.inputs(), [&](const NodePtr& input) { graph.add(input); });
  graph.add(std::make_shared<const Node>(Node{.id = source.nextId(),
                                              .op = std::string(kInputOp),
                                              .name = "the group to lower",
                                              .type = {DType::Int64, {}},
                                              .origins = {source.nextId()}}));
  for (const NodePtr& node : source.nodes()) {
    if (node->op != kInputOp) {
      graph.add(node);
    }
  }
  std::ranges::for_each(source.outputs(), [&](const GraphOutput& output) { graph.addOutput(output); });
  return graph;
}

// The graph has been through those already, and one of them would merge a layer with its copy.
PassIds withEarlierPasses(PassIds disabled) {
  for (const PassInfo& pass : pipelinePasses()) {
    if (pass.id == kLowerPrecisionPass) {
      break;
    }
    if (!pass.required) {
      disabled.emplace(pass.id);
    }
  }
  return disabled;
}

}  // namespace

void forEachLayer(const Graph& graph,
                  const std::function<void(const Graph&, const Node&, const std::string&)>& visit) {
  for (const QuantizableLayer& layer : narrowableLayers(graph)) {
    visit(graph, graph.node(layer.node), layer.name);
  }
  for (const NodePtr& node : graph.nodes()) {
    std::ranges::for_each(node->subgraphs(), [&](const auto& subgraph) { forEachLayer(*subgraph, visit); });
  }
}

// A kernel is known by the weights that it reads, or an attention by its name. Layers that share those share
// their kernels' time.
LayerFigures timeLayers(const Model& model, Library& library, const Sample& inputs,
                        const Progress& progress) {
  std::map<NodeId, std::vector<std::string>> readers;
  std::map<std::string, std::vector<std::string>> attentions;
  forEachLayer(graphBefore(model, "fuse-operators"),
               [&](const Graph& graph, const Node& node, const std::string& name) {
                 (node.op == kAttentionOp ? attentions[node.name] : readers[storedWeights(graph, node).id])
                     .push_back(name);
               });
  const Profile profile = profileLibrary(library, inputs, 0, progress);
  LayerFigures seconds;
  size_t call = 0;
  forEachNodeWithin(model.finalGraph(), [&](const Graph&, const NodePtr& node) {
    if (!isCall(*node)) {
      return;
    }
    const bool isAttention = std::ranges::count(node->fusedOps(), kAttentionOp) != 0;
    std::vector<std::string> names = isAttention ? attentions[node->name] : std::vector<std::string>();
    for (const NodeId input : node->inputs) {
      if (const auto found = readers.find(input); found != readers.end()) {
        names.insert(names.end(), found->second.begin(), found->second.end());
      }
    }
    for (const std::string& name : names) {
      seconds[name] += profile.callSeconds.at(call) / static_cast<double>(names.size());
    }
    ++call;
  });
  return seconds;
}

double errorOf(std::span<const Tensor> outputs, std::span<const Tensor> exact) {
  double worst = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (isFloat(exact[i].type().dtype)) {
      worst = std::max(worst, std::min(relativeError(outputs[i], exact[i]), kHopelessError));
    }
  }
  return worst;
}

std::vector<Tensor> keptOutputs(Library& library, const Sample& inputs) {
  std::vector<Tensor> outputs = library.run(inputs);
  std::ranges::for_each(outputs, [](Tensor& output) { output = converted(output, output.type().dtype); });
  return outputs;
}

std::vector<double> measureEffects(const Model& exact, std::span<const std::vector<std::string>> groups,
                                   Precision precision, std::span<const Sample> samples,
                                   const CompileOptions& compiling, const Progress& progress) {
  const Graph& source = graphBefore(exact, kLowerPrecisionPass);
  std::map<std::string, int64_t> groupOfName;
  for (int64_t group = 0; group < std::ssize(groups); ++group) {
    std::ranges::for_each(groups[group], [&](const std::string& name) { groupOfName[name] = group; });
  }
  std::map<NodeId, int64_t> groupOf;
  for (const QuantizableLayer& layer : narrowableLayers(source)) {
    if (groupOfName.contains(layer.name)) {
      groupOf[layer.node] = groupOfName.at(layer.name);
    }
  }
  QuantizationPlan plan;
  const auto addCopy = [&](Rewriter& graph, const Node& node) -> Replacement {
    if (!groupOf.contains(node.id)) {
      return {};
    }
    Node copy = node;
    copy.name = fmt::format("lowered copy of {}", node.id);
    plan.precisions[copy.name] = precision;
    const NodeId isLowered =
        graph.emit("Equal", {source.nextId(), graph.emitConstant(scalarOf(groupOf.at(node.id)))});
    return graph.emit("Where", {isLowered, graph.emit(std::move(copy)), graph.emit(node)});
  };
  Graph doubled = applyRules(withSelector(source), {{"add-lowered-copy", addCopy}}).graph;
  const Model model =
      modelOfGraph(exact, std::move(doubled), plan, withEarlierPasses(exact.disabledPasses), {progress.stop});
  Library probe = loadCompiled(model, {.target = compiling.target}, partOf(progress, 0, 0.3));

  std::vector<double> effects(groups.size());
  const Progress running = partOf(progress, 0.3, 1);
  for (size_t done = 0; Sample inputs : samples) {
    inputs.push_back(scalarOf(-1));
    const std::vector<Tensor> unchanged = keptOutputs(probe, inputs);
    for (int64_t group = 0; double& effect : effects) {
      running.update("Measuring each layer's effect",
                     static_cast<double>(done++) / static_cast<double>(samples.size() * effects.size()));
      inputs.back() = scalarOf(group++);
      effect = std::hypot(effect, errorOf(probe.run(inputs), unchanged) / std::sqrt(samples.size()));
    }
  }
  return effects;
}

}  // namespace hone
