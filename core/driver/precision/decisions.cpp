#include "driver/precision/decisions.h"

#include <algorithm>
#include <ranges>

#include "expr/symbol.h"
#include "graph/control.h"
#include "ops/operator.h"

namespace hone {
namespace {

using NodeIds = std::set<NodeId>;

void forEachWithin(const Node& node, const std::function<void(const Node&)>& visit) {
  visit(node);
  for (const auto& subgraph : node.subgraphs()) {
    forEachNodeWithin(*subgraph, [&](const Graph&, const NodePtr& inner) { visit(*inner); });
  }
}

bool holdsLayer(const Node& node) {
  bool holds = false;
  forEachWithin(node, [&](const Node& each) { holds |= hasTrait(each, Trait::Layer); });
  return holds;
}

bool readsAny(const Node& node, const NodeIds& ids) {
  return std::ranges::any_of(node.inputs, [&](NodeId input) { return ids.contains(input); });
}

bool isComparisonOfFloats(const Graph& graph, NodeId id) {
  NodeIds seen;
  for (std::vector<NodeId> open{id}; !open.empty();) {
    const Node& node = graph.node(open.back());
    open.pop_back();
    if (node.type.dtype == DType::Bool && seen.insert(node.id).second) {
      if (std::ranges::any_of(node.inputs,
                              [&](NodeId input) { return isFloat(graph.node(input).type.dtype); })) {
        return true;
      }
      open.insert(open.end(), node.inputs.begin(), node.inputs.end());
    }
  }
  return false;
}

// A comparison is none by itself, since most only pick the side of a continuous function. It becomes one
// when it gives an integer, or picks a branch.
bool decides(const Graph& graph, const Node& node) {
  const auto isCompared = [&](NodeId input) { return isComparisonOfFloats(graph, input); };
  if (isControl(node)) {
    return std::ranges::any_of(node.inputs, isCompared) ||
           std::ranges::any_of(node.subgraphs(), [](const auto& inner) {
             return std::ranges::any_of(inner->nodes(),
                                        [&](const NodePtr& each) { return decides(*inner, *each); });
           });
  }
  const DType type = node.type.dtype;
  const bool leaps =
      isFloat(type) ? hasTrait(node, Trait::Jumps) || node.op == "Hardmax" : type != DType::Bool;
  const bool hasData = findOperator(node.op) != nullptr || node.op == kRoutineOp;
  return hasData && node.op != "Shape" && leaps &&
         std::ranges::any_of(node.op == kRoutineOp ? node.inputs : dataInputs(node), [&](NodeId input) {
           return isFloat(graph.node(input).type.dtype) || isCompared(input);
         });
}

// The nodes that `isSeed`, and all that they read.
NodeIds leadingTo(const Graph& graph, const std::function<bool(const Node&)>& isSeed) {
  NodeIds found;
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    if (found.contains(node->id) || isSeed(*node)) {
      found.insert(node->id);
      found.insert(node->inputs.begin(), node->inputs.end());
    }
  }
  return found;
}

NodeIds followingFrom(const Graph& graph, const std::function<bool(const Node&)>& isSeed) {
  NodeIds found;
  for (const NodePtr& node : graph.nodes()) {
    if (readsAny(*node, found) || isSeed(*node)) {
      found.insert(node->id);
    }
  }
  return found;
}

// A layer also follows the nodes that give it its sizes.
NodeIds leadingToLayers(const Graph& graph) {
  std::vector<Expr> sizes;
  for (const NodePtr& node : graph.nodes()) {
    if (hasTrait(*node, Trait::Layer)) {
      std::ranges::for_each(node->type.shape, [&](const Expr& extent) { collectSymbols(extent, sizes); });
    }
  }
  return leadingTo(graph, [&](const Node& node) {
    return holdsLayer(node) || std::ranges::find_first_of(node.defines(), sizes) != node.defines().end();
  });
}

}  // namespace

Decisions findDecisions(const Graph& imported) {
  Decisions result;
  const NodeIds beforeLayers = leadingToLayers(imported);
  const auto isFollowedByLayers = [&](const Node& node) {
    return beforeLayers.contains(node.id) && decides(imported, node);
  };
  for (const NodeId id : leadingTo(imported, isFollowedByLayers)) {
    // Other layers may read the same weights.
    if (imported.node(id).op != kConstantOp) {
      forEachWithin(imported.node(id), [&](const Node& each) { result.pinned.insert(each.id); });
    }
  }

  const NodeIds inexact = followingFrom(imported, [&](const Node& node) {
    return (holdsLayer(node) || (node.op == "Take" && isFloat(node.type.dtype))) &&
           !result.pinned.contains(node.id);
  });
  const NodeIds decided = followingFrom(
      imported, [&](const Node& node) { return readsAny(node, inexact) && decides(imported, node); });
  NodeIds unbounded;
  for (const GraphOutput& output : imported.outputs()) {
    if (isFloat(imported.node(output.node).type.dtype) && !decided.contains(output.node)) {
      result.judged.push_back(output.node);
    } else {
      unbounded.insert(output.node);
    }
  }
  // Back from those outputs, as far as the first floats that no decision has touched.
  for (const NodePtr& node : std::views::reverse(imported.nodes())) {
    if (!unbounded.contains(node->id) || !inexact.contains(node->id)) {
      continue;
    }
    if (isControl(*node) || !isFloat(node->type.dtype) || decided.contains(node->id)) {
      unbounded.insert(node->inputs.begin(), node->inputs.end());
    } else if (std::ranges::count(result.judged, node->id) == 0) {
      result.judged.push_back(node->id);
    }
  }
  return result;
}

}  // namespace hone
