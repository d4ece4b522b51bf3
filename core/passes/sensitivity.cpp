#include "passes/sensitivity.h"

#include <cmath>
#include <ranges>

#include "graph/control.h"
#include "ops/operator.h"
#include "passes/recognize_terms.h"

namespace hone {
namespace {

// The operands at which the operator has a pole, or a domain with an edge.
std::span<const NodeId> operandsWithEdges(const Graph& graph, const Node& node) {
  const std::span<const NodeId> operands = node.inputs;
  if (node.op == "Pow") {
    const double exponent = scalarOf(graph.node(operands[1])).value_or(-1);
    return operands.first(exponent >= 0 && exponent == std::floor(exponent) ? 0 : 1);
  }
  return node.op == "Div" ? operands.subspan(1) : operands.first(hasTrait(node, Trait::HasEdge) ? 1 : 0);
}

}  // namespace

std::unordered_set<NodeId> nodesWhoseLastBitMatters(const Graph& graph) {
  std::unordered_set<NodeId> beforeJumps;
  std::unordered_set<NodeId> beforeEdges;
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    if (beforeJumps.contains(node->id) || hasTrait(*node, Trait::Jumps) || !isFloat(node->type.dtype)) {
      beforeJumps.insert(node->inputs.begin(), node->inputs.end());
    }
    // A sum has roundings of its own, so no model can rely on where it puts a value.
    const bool sums = fusionOf(*node) == Fusion::Anchor && !hasTrait(*node, Trait::FindsExtreme);
    const std::span<const NodeId> operands =
        beforeEdges.contains(node->id) && !sums ? node->inputs : operandsWithEdges(graph, *node);
    beforeEdges.insert(operands.begin(), operands.end());
  }
  beforeJumps.merge(beforeEdges);
  return beforeJumps;
}

std::unordered_set<NodeId> nodesWhoseZeroHasASign(const Graph& graph) {
  std::unordered_set<NodeId> found;
  for (const GraphOutput& output : graph.outputs()) {
    found.insert(output.node);
  }
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    const bool passesOn = found.contains(node->id) && !losesSignOfZero(*node);
    const std::span<const NodeId> operands = passesOn || node->op == "BitCast" || isControl(*node)
                                                 ? node->inputs
                                                 : operandsWithEdges(graph, *node);
    found.insert(operands.begin(), operands.end());
  }
  return found;
}

bool losesSignOfZero(const Node& node) {
  return hasTrait(node, Trait::SumsFromZero) &&
         (!node.attributes.contains("alpha") || realOf(node.attributes, "alpha") > 0);
}

}  // namespace hone
