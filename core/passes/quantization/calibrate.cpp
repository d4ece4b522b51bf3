#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "expr/dimensions.h"
#include "graph/control.h"
#include "passes/quantization/passes.h"
#include "passes/quantization/terms.h"
#include "support/hash.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("quantize");
constexpr double kSteps = 255;
constexpr int64_t kMostTerms = 65'000;  // More could overflow an i32.
constexpr size_t kHashedBytes = 65'536;
constexpr int64_t kFewestHashedElements = 1024;  // No smaller layer is lowered.

uint64_t hashOfWeights(const Node& constant) {
  // Training changes nearly every weight, so the first few tell.
  const auto bytes = constant.value().bytes();
  const std::string_view first(reinterpret_cast<const char*>(bytes.data()),
                               std::min(bytes.size(), kHashedBytes));
  return hashText(first) >> 16;  // Other tools keep a JSON number of 48 bits whole.
}

bool isQuantizable(const Graph& graph, const Node& node) {
  if (!hasTrait(node, Trait::Layer) || node.type.dtype != DType::Float32 || hasNoElements(node.type.shape)) {
    return false;
  }
  const Node& weights = graph.node(node.inputs[1]);
  return weights.op == kConstantOp && (node.op == "Conv" || weights.type.rank() == 2) &&
         (node.op != "Gemm" || integerOf(node.attributes, "transA") == 0) &&
         weights.type.elementCount() > 0 &&
         weights.type.elementCount() <= kMostTerms * fixedExtent(weights.type.shape[filterDimension(node)]) &&
         std::ranges::all_of(weights.value().values<float>(),
                             [](float weight) { return std::isfinite(weight); });
}

class Calibration {
 public:
  Calibration(const Graph& source, const QuantizationPlan& plan)
      : source_(source), weightBits_(plan.weightBits) {
    for (const QuantizableLayer& layer : quantizableLayers(source)) {
      if (const auto range = plan.inputRanges.find(layer.name); range != plan.inputRanges.end()) {
        names_[layer.node] = layer.name;
        const Node& node = source.node(layer.node);
        ranges_.emplace(node.inputs[0], range->second);
        (node.op == "Conv" ? storedAsInt8_ : neededInFloat_).insert(node.inputs[0]);
      }
    }
    std::ranges::for_each(source.outputs(), [&](const GraphOutput& output) { shown_.insert(output.node); });
    for (const NodePtr& node : std::views::reverse(source.nodes())) {
      if (shown_.contains(node->id) && !names_.contains(node->id)) {
        shown_.insert(node->inputs.begin(), node->inputs.end());
      }
    }
    // A transformer's residual stream has outliers, which is why a matrix product leaves its input in float.
    for (const NodePtr& node : source.nodes()) {
      if (node->op == kInputOp) {
        neededInFloat_.insert(node->id);
      } else if (!names_.contains(node->id) && !joinsBranches(*node)) {
        neededInFloat_.insert(node->inputs.begin(), node->inputs.end());
      }
    }
    std::ranges::for_each(source.outputs(),
                          [&](const GraphOutput& output) { neededInFloat_.insert(output.node); });
    std::erase_if(storedAsInt8_, [&](NodeId id) { return neededInFloat_.contains(id); });
  }

  Replacement roundInput(Rewriter& graph, const Node& layer) {
    if (!names_.contains(layer.id)) {
      return {};
    }
    Node rounded{.op = layer.op,
                 .name = names_.at(layer.id),
                 .inputs = layer.inputs,
                 .attributes = layer.attributes,
                 .type = layer.type};
    rounded.attributes["weight_bits"] = int64_t{weightBits_};
    rounded.inputs[0] = emitRounded(graph, layer, 0);
    return graph.emit(std::move(rounded));
  }

  // Then the float tensor need not be stored at all.
  Replacement shareRounding(Rewriter& graph, const Node& node) {
    if (!joinsBranches(node)) {
      return {};
    }
    std::vector<NodeId> inputs = node.inputs;
    for (size_t position = 0; position < inputs.size(); ++position) {
      if (storedAsInt8_.contains(source_.node(node.id).inputs[position])) {
        inputs[position] = emitRounded(graph, node, position);
      }
    }
    return inputs == node.inputs ? Replacement() : graph.emit(node.op, inputs, node.attributes);
  }

 private:
  // An output's parts may differ widely in size, and no later layer would have rounded them.
  bool joinsBranches(const Node& node) const {
    return (node.op == "Add" || node.op == "Concat") && !shown_.contains(node.id);
  }

  // Each user widens it again for itself, so that the widening fuses.
  NodeId emitRounded(Rewriter& graph, const Node& user, size_t position) {
    const NodeId original = source_.node(user.id).inputs[position];
    const auto [entry, isNew] = quantized_.try_emplace(original);
    if (isNew) {
      // Zero must be exact, since it pads.
      const double low = std::min(ranges_.at(original).low, 0.0);
      const double width = std::max(ranges_.at(original).high, 0.0) - low;
      const double scale = std::isnormal(static_cast<float>(width / kSteps)) ? width / kSteps : 1;
      const NodeId step = emitScalar(graph, DType::Float32, scale);
      entry->second = graph.emit(kQuantizeOp, {user.inputs[position], step,
                                               emitScalar(graph, DType::UInt8, std::round(-low / scale))});
    }
    std::vector<NodeId> inputs = graph.node(entry->second).inputs;
    inputs[0] = entry->second;
    return graph.emit(kDequantizeOp, inputs);
  }

  const Graph& source_;
  int weightBits_;
  std::map<NodeId, std::string> names_;  // Of the layers.
  std::map<NodeId, ValueRange> ranges_;  // By the source's tensor, as are the rest.
  std::set<NodeId> shown_;               // What reaches an output through no int8 layer.
  std::set<NodeId> storedAsInt8_;
  std::set<NodeId> neededInFloat_;
  std::map<NodeId, NodeId> quantized_;
};

}  // namespace

std::vector<QuantizableLayer> quantizableLayers(const Graph& graph) {
  return namedLayers(graph, isQuantizable);
}

std::vector<QuantizableLayer> namedLayers(const Graph& graph, bool (*isLayer)(const Graph&, const Node&)) {
  std::vector<QuantizableLayer> layers;
  std::map<std::string, int> uses;
  for (const NodePtr& node : graph.nodes()) {
    if (isLayer(graph, *node)) {
      const std::string stem = node->name.empty() ? node->op : node->name;
      std::string name = stem;
      while (!uses.try_emplace(name, 1).second) {
        name = fmt::format("{}#{}", stem, ++uses[stem]);
      }
      layers.push_back({node->id, std::move(name)});
    }
  }
  return layers;
}

std::set<uint64_t> hashesOfWeights(const Graph& imported) {
  std::set<uint64_t> hashes;
  for (const QuantizableLayer& layer : quantizableLayers(imported)) {
    hashes.insert(hashOfWeights(imported.node(imported.node(layer.node).inputs[1])));
  }
  return hashes;
}

std::set<uint64_t> hashesOfLargeConstants(const Graph& imported) {
  std::set<uint64_t> hashes;
  forEachNodeWithin(imported, [&](const Graph&, const NodePtr& node) {
    if (node->op == kConstantOp && isFloat(node->type.dtype) &&
        node->type.elementCount() >= kFewestHashedElements) {
      hashes.insert(hashOfWeights(*node));
    }
  });
  return hashes;
}

bool wasCalibratedOn(const QuantizationPlan& plan, const Graph& imported) {
  if (plan.weightHashes.empty()) {
    return true;
  }
  const std::set<uint64_t> hashes =
      plan.precisions.empty() ? hashesOfWeights(imported) : hashesOfLargeConstants(imported);
  return std::ranges::includes(plan.weightHashes, hashes) || std::ranges::includes(hashes, plan.weightHashes);
}

PassResult calibrate(const Graph& graph, PassContext& context) {
  const QuantizationPlan& plan = context.quantization();
  if (plan.inputRanges.empty()) {
    return {graph};
  }
  std::set<std::string> unknown;
  std::ranges::for_each(plan.inputRanges, [&](const auto& entry) { unknown.insert(entry.first); });
  std::ranges::for_each(quantizableLayers(graph),
                        [&](const QuantizableLayer& layer) { unknown.erase(layer.name); });
  if (!unknown.empty()) {
    kLog.warning("the model lacks {} of the layers to quantise, such as '{}'; calibrate it again",
                 unknown.size(), *unknown.begin());
  }
  Calibration calibration(graph, plan);
  return applyRules(graph,
                    {{"round-input", std::bind_front(&Calibration::roundInput, &calibration)},
                     {"share-rounded-input", std::bind_front(&Calibration::shareRounding, &calibration)}});
}

}  // namespace hone
