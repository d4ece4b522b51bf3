#include "passes/unrolled_steps.h"

#include <algorithm>
#include <unordered_set>

namespace hone {
namespace {

constexpr size_t kMostSteps = 64;  // Up to this many, a kernel of its own for each is affordable.
constexpr size_t kInputsOfGroup = 32;

// The time that LLVM takes over a kernel grows faster than the number of its operands.
Replacement concatInGroups(Rewriter& graph, const Node& node) {
  if (node.op != "Concat" || node.inputs.size() <= kMostSteps) {
    return {};
  }
  std::vector<NodeId> parts = node.inputs;
  while (parts.size() > 1) {
    std::vector<NodeId> groups;
    for (std::span<const NodeId> rest = parts; !rest.empty();) {
      const auto group = rest.first(std::min(rest.size(), kInputsOfGroup));
      groups.push_back(
          group.size() == 1 ? group[0] : graph.emit(node.op, {group.begin(), group.end()}, node.attributes));
      rest = rest.subspan(group.size());
    }
    parts = std::move(groups);
  }
  return parts[0];
}

// The one axis that a Slice cuts, if it takes a plain run from a constant start.
std::optional<int64_t> axisOfRun(const Node& node, const NodeLookup& lookup) {
  if (node.op != "Slice") {
    return std::nullopt;
  }
  const Shape& whole = lookup(node.inputs[0]).type.shape;
  const Shape starts = dimensionsOf(node.attributes, "starts");
  const Shape steps = dimensionsOf(node.attributes, "steps");
  std::optional<int64_t> axis;
  for (int64_t d = 0; d < std::ssize(whole); ++d) {
    const bool cuts = node.type.shape[d] != whole[d];
    if (steps[d] != 1 || !starts[d].asInteger() || (cuts && axis)) {
      return std::nullopt;
    }
    axis = cuts ? d : axis;
  }
  return axis;
}

}  // namespace

std::vector<Rule> rulesForUnrolledSteps(const Graph& graph) {
  std::unordered_map<NodeId, std::vector<NodeId>> runsByInput;
  for (const NodePtr& node : graph.nodes()) {
    if (axisOfRun(*node, std::bind_front(&Graph::node, &graph))) {
      runsByInput[node->inputs[0]].push_back(node->id);
    }
  }
  std::unordered_set<NodeId> steps;
  for (const auto& [input, runs] : runsByInput) {
    steps.insert(runs.begin(), runs.size() > kMostSteps ? runs.end() : runs.begin());
  }
  // A constant operand's value is no part of a kernel's text, as an attribute is.
  auto startAsOperand = [steps = std::move(steps)](Rewriter& rewriter, const Node& node) -> Replacement {
    if (!steps.contains(node.id)) {
      return {};
    }
    const int64_t axis = axisOfRun(node, rewriter.lookup()).value();
    const Tensor start({DType::Int64, {}});
    start.values<int64_t>()[0] = fixedExtent(dimensionsOf(node.attributes, "starts")[axis]);
    return rewriter.emit("SliceFrom", {node.inputs[0], rewriter.emitConstant(start)},
                         {{"axis", axis}, {"size", dimensionsAttribute({node.type.shape[axis]})}});
  };
  return {{"concat-in-groups", concatInGroups}, {"start-as-operand", std::move(startAsOperand)}};
}

}  // namespace hone
