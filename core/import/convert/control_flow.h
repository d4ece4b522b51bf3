#pragma once

#include <functional>
#include <optional>

#include "import/convert/converter.h"
#include "import/convert/flat_subgraphs.h"

// Builds If and Loop nodes. Their subgraphs first grow in the builder's one graph, as runs of ids, so that
// whatever is known of a value or a dimension outside is known inside. nestSubgraphs then moves them.
namespace hone::onnx_import {

// GraphBuilder::enterScope, for as long as it lives.
class BuilderScope {
 public:
  BuilderScope(GraphBuilder& graph, const Initializers& initializers, bool alwaysRuns) : graph_(graph) {
    graph_.enterScope(initializers, alwaysRuns);
  }
  ~BuilderScope() { graph_.leaveScope(); }
  BuilderScope(const BuilderScope&) = delete;
  BuilderScope& operator=(const BuilderScope&) = delete;

 private:
  GraphBuilder& graph_;
};

// Each of these adds a subgraph's nodes and returns its outputs. It may be called more than once.
using Branch = std::function<Results()>;
// Its outputs are the condition, the carried values and the stacked ones, as in graph/control.h.
using LoopBody = std::function<Results(NodeId iteration, const Results& carried)>;

// Calls only one branch if the condition is known. If the branches differ in rank, see open_ranks.h.
Results emitIf(NodeImport& in, NodeId condition, const Branch& then, const Branch& otherwise);
// Its two halves. The branches are the last nodes that were added, and their outputs agree in rank.
FlatSubgraph recordSubgraph(GraphBuilder& graph, const std::function<Results()>& addNodes);
Results emitBranches(NodeImport& in, NodeId condition, const std::vector<FlatSubgraph>& branches);

Results emitLoop(NodeImport& in, NodeId limit, NodeId condition, const Results& initial,
                 const LoopBody& body);
// Runs `count` times, and needs no Loop for once. The outputs of this body do not begin with a condition.
Results emitCountedLoop(NodeImport& in, const Expr& count, const Results& initial, const LoopBody& body);

// For scanning in either direction, along an axis that has `count` elements.
NodeId emitElementAt(NodeImport& in, NodeId sequence, int64_t axis, NodeId position);
NodeId emitPositionFromEnd(NodeImport& in, NodeId iteration, const Expr& count);
NodeId emitReversed(NodeImport& in, NodeId sequence);  // Along the first axis.

// Leaves the nodes from `first` on out of the finished graph.
void discardNodesFrom(GraphBuilder& graph, NodeId first);
void discardAttempt(GraphBuilder& graph, NodeId first);  // Likewise, but refuses if they are very many.
// The builder's graph in the form that graph/control.h describes. Nodes keep their ids.
Graph nestSubgraphs(Graph flat);

}  // namespace hone::onnx_import
