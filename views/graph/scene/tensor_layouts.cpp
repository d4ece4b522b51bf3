#include "views/graph/scene/tensor_layouts.h"

#include <algorithm>
#include <ranges>

#include "ops/operator.h"

namespace hone {
namespace {

std::string windowLayout(const Node& node) {
  const int spatial = node.type.rank() - 2;
  if (!node.attributes.contains("channels_last") || spatial < 1 || spatial > 3) {
    return {};
  }
  const std::string space = std::string("DHW").substr(3 - spatial);
  return integerOf(node.attributes, "channels_last") != 0 ? 'N' + space + 'C' : "NC" + space;
}

// For each dimension of the result, the one of `operand` that it stands for. Empty if there is no such one.
Integers sourceDimensions(const Node& node, const Node& operand) {
  if (fusionOf(node).value_or(Fusion::Barrier) == Fusion::Barrier || hasTrait(node, Trait::MatrixProduct) ||
      operand.op == kConstantOp || operand.type.rank() != node.type.rank()) {
    return {};
  }
  if (node.op == "Transpose") {
    return integersOf(node.attributes, "perm");
  }
  Integers same;
  while (std::ssize(same) < node.type.rank()) {
    same.push_back(std::ssize(same));
  }
  return same;
}

void spread(const Graph& graph, const Node& node, bool forward, TensorLayouts& layouts) {
  for (const NodeId input : dataInputs(node)) {
    const NodeId from = forward ? input : node.id;
    const NodeId to = forward ? node.id : input;
    if (layouts.contains(from) && !layouts.contains(to)) {
      const Integers sources = sourceDimensions(node, graph.node(input));
      std::string layout(sources.size(), ' ');
      for (int64_t i = 0; i < std::ssize(sources); ++i) {
        layout[forward ? i : sources[i]] = layouts[from][forward ? sources[i] : i];
      }
      if (!layout.empty()) {
        layouts[to] = layout;
      }
    }
    if (node.attributes.contains("channels_last")) {
      return;  // Its other operands are weights.
    }
  }
}

TensorLayouts layoutsOfOperators(const Graph& graph) {
  TensorLayouts layouts;
  for (const NodePtr& node : graph.nodes()) {
    if (std::string layout = windowLayout(*node); !layout.empty()) {
      layouts[node->id] = std::move(layout);
    }
    spread(graph, *node, true, layouts);
  }
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    spread(graph, *node, false, layouts);
  }
  return layouts;
}

}  // namespace

TensorLayouts findTensorLayouts(const Model& model, int step) {
  const auto isKernel = [](const NodePtr& node) { return node->op == kKernelOp; };
  if (step == 0 || std::ranges::none_of(model.steps[step].graph.nodes(), isKernel)) {
    return layoutsOfOperators(model.steps[step].graph);
  }
  // A kernel hides its operators, so it takes the layout that the last of them had.
  TensorLayouts layouts = findTensorLayouts(model, step - 1);
  std::unordered_map<NodeId, size_t> positions;
  for (const NodePtr& node : model.steps[step - 1].graph.nodes()) {
    positions.emplace(node->id, positions.size());
  }
  for (const Rewrite& rewrite : model.steps[step].rewrites) {
    if (!rewrite.before.empty() && !rewrite.after.empty()) {
      const NodeId last = std::ranges::max(rewrite.before, {}, [&](NodeId id) { return positions[id]; });
      if (const auto found = layouts.find(last); found != layouts.end()) {
        layouts.emplace(rewrite.after.back(), found->second);
      }
    }
  }
  return layouts;
}

}  // namespace hone
