#include "passes/subgraphs.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "graph/control.h"
#include "graph/storage.h"

namespace hone {
namespace {

using NodeIds = std::unordered_set<NodeId>;

// `graph` with each node replaced by what `replace` gives, or left out if that is null.
Graph mapNodes(const Graph& graph, const std::vector<GraphOutput>& outputs,
               const std::function<NodePtr(const NodePtr&)>& replace) {
  Graph result;
  result.reserveIdsBelow(graph.nextId());
  for (const NodePtr& node : graph.nodes()) {
    if (NodePtr replacement = replace(node)) {
      result.add(std::move(replacement));
    }
  }
  for (const GraphOutput& output : outputs) {
    result.addOutput(output);
  }
  return result;
}

Graph without(const Graph& graph, const NodeIds& ids, const std::vector<GraphOutput>& outputs) {
  return mapNodes(graph, outputs,
                  [&](const NodePtr& node) { return ids.contains(node->id) ? nullptr : node; });
}

bool hasSubgraphs(const Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [](const NodePtr& node) { return isControl(*node); });
}

NodeIds usedNodes(const Graph& graph, const std::vector<GraphOutput>& outputs) {
  NodeIds used;
  for (const NodePtr& node : graph.nodes()) {
    used.insert(node->inputs.begin(), node->inputs.end());
  }
  for (const GraphOutput& output : outputs) {
    used.insert(output.node);
  }
  return used;
}

// Drops each capture that `isDropped`, and makes of its Input in each subgraph what `replace` gives.
void dropCaptures(Node& control, const std::function<bool(size_t position)>& isDropped,
                  const std::function<NodePtr(const Node& input, NodeId captured)>& replace) {
  std::vector<size_t> dropped;
  std::vector<NodeId> kept;
  for (size_t position = 0; position < control.inputs.size(); ++position) {
    if (position >= firstCapture(control) && isDropped(position)) {
      dropped.push_back(position);
    } else {
      kept.push_back(control.inputs[position]);
    }
  }
  if (dropped.empty()) {
    return;
  }
  for (auto& subgraph : control.control().subgraphs) {
    size_t position = 0;  // Among the node's inputs, which have one more in front than a subgraph's.
    subgraph =
        std::make_shared<const Graph>(mapNodes(*subgraph, subgraph->outputs(), [&](const NodePtr& node) {
          const bool goes = node->op == kInputOp && std::ranges::binary_search(dropped, ++position);
          return goes ? replace(*node, control.inputs[position]) : node;
        }));
  }
  control.inputs = std::move(kept);
}

void moveConstantsIn(Node& control, const Graph& outer) {
  dropCaptures(
      control, [&](size_t position) { return outer.node(control.inputs[position]).op == kConstantOp; },
      [&](const Node& input, NodeId captured) {
        Node copy = outer.node(captured);
        copy.id = input.id;
        return std::make_shared<const Node>(std::move(copy));
      });
}

void dropUnreadCaptures(Node& control) {
  std::vector<bool> isRead(control.inputs.size());
  for (const auto& subgraph : control.subgraphs()) {
    const NodeIds used = usedNodes(*subgraph, subgraph->outputs());
    size_t position = 0;
    for (const NodePtr& input : subgraph->inputs()) {
      ++position;
      isRead[position] = isRead[position] || used.contains(input->id);
    }
  }
  dropCaptures(
      control, [&](size_t position) { return !isRead[position]; },
      [](const Node&, NodeId) { return nullptr; });
}

// The host program copies a subgraph's outputs out, wherever they lie, so a kernel need not copy one first.
// The exception is a carried value that takes another's place, which may be overwritten before it is read.
void dropCopiesOfOutputs(Node& control) {
  const size_t carried = control.op == kLoopOp ? carriedCount(control) : 0;
  for (auto& subgraph : control.control().subgraphs) {
    const std::vector<NodePtr> inputs = subgraph->inputs();
    std::vector<GraphOutput> outputs = subgraph->outputs();
    NodeIds copies;
    for (size_t position = 0; position < outputs.size(); ++position) {
      const Node& copy = subgraph->node(outputs[position].node);
      if (copy.op != kKernelOp || !isCopy(copy)) {
        continue;
      }
      const NodeId source = withoutAliases(*subgraph, copy.inputs[0]).id;
      const auto input = static_cast<size_t>(std::ranges::find(inputs, source, &Node::id) - inputs.begin());
      const auto isCarried = [&](size_t at) { return at >= 1 && at <= carried; };
      if (input == position || !isCarried(input) || !isCarried(position)) {
        outputs[position].node = copy.inputs[0];
        copies.insert(copy.id);
      }
    }
    if (!copies.empty()) {
      const NodeIds used = usedNodes(*subgraph, outputs);
      std::erase_if(copies, [&](NodeId id) { return used.contains(id); });
      subgraph = std::make_shared<const Graph>(without(*subgraph, copies, outputs));
    }
  }
}

// Runs `run` on each subgraph of the node, with ids from `nextId` on.
void runInside(Node& control, NodeId& nextId, const std::function<PassResult(const Graph&)>& run) {
  for (auto& subgraph : control.control().subgraphs) {
    Graph source = *subgraph;
    source.reserveIdsBelow(nextId);
    Graph result = run(source).graph;
    nextId = std::max(nextId, result.nextId());
    if (result.nodes() != subgraph->nodes()) {
      subgraph = std::make_shared<const Graph>(std::move(result));
    }
  }
}

// Applies `change` to each If and Loop, and records those that it changed.
PassResult changeControlNodes(const Graph& source, PassResult result,
                              const std::function<void(Node&, const Graph& outer, NodeId& nextId)>& change) {
  NodeId nextId = result.graph.nextId();
  Graph changed = mapNodes(result.graph, result.graph.outputs(), [&](const NodePtr& node) {
    if (!isControl(*node)) {
      return node;
    }
    Node control = *node;
    change(control, result.graph, nextId);
    if (std::ranges::equal(control.subgraphs(), node->subgraphs())) {
      return node;
    }
    if (source.contains(node->id)) {
      result.rewrites.push_back({"inside-subgraphs", {node->id}, {node->id}});
    }
    return std::make_shared<const Node>(std::move(control));
  });
  changed.reserveIdsBelow(nextId);
  return {std::move(changed), std::move(result.rewrites)};
}

// Removes the nodes that only dropped captures kept in use.
void removeOrphans(const Graph& source, const NodeIds& usedBefore, PassResult& result) {
  NodeIds used;
  NodeIds orphans;
  for (const GraphOutput& output : result.graph.outputs()) {
    used.insert(output.node);
  }
  Rewrite removal{"unused-capture"};
  for (const NodePtr& node : std::views::reverse(result.graph.nodes())) {
    if (used.contains(node->id) || !usedBefore.contains(node->id) || node->op == kInputOp ||
        isEffect(*node)) {
      used.insert(node->inputs.begin(), node->inputs.end());
    } else if (orphans.insert(node->id); source.contains(node->id)) {
      removal.before.push_back(node->id);
    }
  }
  if (orphans.empty()) {
    return;
  }
  result.graph = without(result.graph, orphans, result.graph.outputs());
  for (Rewrite& rewrite : result.rewrites) {
    std::erase_if(rewrite.after, [&](NodeId id) { return orphans.contains(id); });
  }
  if (!removal.before.empty()) {
    std::ranges::sort(removal.before);
    result.rewrites.push_back(std::move(removal));
  }
}

}  // namespace

PassResult runAtEveryDepth(const PassFunction& pass, const Graph& graph) {
  PassResult result = pass(graph);
  if (!hasSubgraphs(result.graph)) {
    return result;
  }
  const NodeIds usedBefore = usedNodes(result.graph, result.graph.outputs());
  result =
      changeControlNodes(graph, std::move(result), [&](Node& control, const Graph& outer, NodeId& nextId) {
        moveConstantsIn(control, outer);
        runInside(control, nextId, std::bind_front(runAtEveryDepth, pass));
        dropCopiesOfOutputs(control);
        dropUnreadCaptures(control);
      });
  removeOrphans(graph, usedBefore, result);
  return result;
}

}  // namespace hone
