#include <algorithm>
#include <unordered_map>

#include "graph/storage.h"
#include "ops/operator.h"
#include "passes/fusion_groups.h"
#include "passes/own_symbols.h"
#include "passes/rewriter.h"

namespace hone {
namespace {

// It has its first anchor's name, if there is one. The id is left to the caller.
Node kernelNode(const std::vector<const Node*>& members, const NodeLookup& lookup) {
  NodeKernel fused = kernelOf(members, lookup);
  KernelCall call = callWithOwnSymbols(std::move(fused.kernel));
  Node node{.op = std::string(kKernelOp),
            .name = members.back()->name,
            .inputs = std::move(fused.arguments),
            .type = members.back()->type};
  for (const Node* member : members) {
    call.fusedOps.push_back(member->op);
    node.origins.insert(node.origins.end(), member->origins.begin(), member->origins.end());
  }
  node.own = std::move(call);
  const auto isAnchor = [](const Node* member) { return operatorOf(*member).fusion == Fusion::Anchor; };
  if (const auto anchor = std::ranges::find_if(members, isAnchor); anchor != members.end()) {
    node.name = (*anchor)->name;
  }
  return node;
}

// Outputs point into the session's arena, so one that is an input or a constant has to be copied there.
PassResult copyBorrowedOutputs(PassResult fused) {
  const Graph& graph = fused.graph;
  Graph result;
  result.reserveIdsBelow(graph.nextId());
  std::unordered_map<NodeId, bool> isComputed;
  for (const NodePtr& node : graph.nodes()) {
    isComputed[node->id] =
        node->op == kReshapeOp ? isComputed.at(node->inputs[0]) : isCall(*node) || node->op == kResultOp;
    result.add(node);
  }
  for (GraphOutput output : graph.outputs()) {
    if (!isComputed.at(output.node)) {
      const Node& source = graph.node(output.node);
      const Node identity{.id = result.nextId(),
                          .op = "Identity",
                          .name = output.name,
                          .inputs = {source.id},
                          .type = source.type,
                          .origins = source.origins};
      Node copy = kernelNode({&identity}, std::bind_front(&Graph::node, &graph));
      output.node = copy.id = identity.id;
      fused.rewrites.push_back({"copy-output", {source.id}, {source.id, copy.id}});
      result.add(std::make_shared<const Node>(std::move(copy)));
    }
    result.addOutput(output);
  }
  return {std::move(result), std::move(fused.rewrites)};
}

PassResult makeKernels(const Graph& graph, const FusionGroups& groups, std::string_view rule) {
  const auto emitKernel = [&](Rewriter& rewriter, const Node& node) -> Replacement {
    if (!groups.contains(node.id)) {
      return {};
    }
    std::vector<const Node*> members;
    for (NodeId id : groups.at(node.id)) {
      members.push_back(&rewriter.node(id));
    }
    return rewriter.emit(kernelNode(members, rewriter.lookup()));
  };
  return copyBorrowedOutputs(applyRules(graph, {{rule, emitKernel}}));
}

}  // namespace

PassResult fuseOperators(const Graph& graph, PassContext& context) {
  return makeKernels(graph, findFusionGroups(graph, context), "fuse");
}

PassResult makeKernelOfEachOperator(const Graph& graph) {
  FusionGroups groups;
  for (const NodePtr& node : graph.nodes()) {
    if (findOperator(node->op) != nullptr && !isView(*node)) {
      groups[node->id] = {node->id};
    }
  }
  return makeKernels(graph, groups, "own-kernel");
}

}  // namespace hone
