#include <algorithm>

#include "ops/evaluate_graph.h"
#include "ops/operator.h"
#include "passes/rewriter.h"

namespace hone {
namespace {

// A result that is larger than this and than its operands is cheaper to broadcast in a kernel than to store.
constexpr int64_t kLargestGrownConstant = 1 << 16;
// The reference evaluator is slow; more work than this is left to a kernel.
constexpr double kMaxOperations = 2e8;

Replacement fold(Rewriter& graph, const Node& node) {
  if (findOperator(node.op) == nullptr) {
    return {};
  }
  int64_t operandElements = 0;
  for (NodeId id : dataInputs(node)) {
    if (graph.node(id).op != kConstantOp) {
      return {};
    }
    operandElements += graph.node(id).type.elementCount();
  }
  if (node.type.elementCount() > std::max(operandElements, kLargestGrownConstant) ||
      evaluationCost(node, graph.lookup()) > kMaxOperations) {
    return {};
  }
  return graph.emitConstant(
      evaluateNode(node, graph.lookup(), [&](NodeId id) { return graph.node(id).value; }));
}

Replacement dropShapeOperands(Rewriter& graph, const Node& node) {
  const std::span<const NodeId> data = dataInputs(node);
  if (data.size() == node.inputs.size()) {
    return {};
  }
  return graph.emit(node.op, {data.begin(), data.end()}, node.attributes);
}

}  // namespace

PassResult foldConstants(const Graph& graph) {
  return applyRules(graph, {{"fold", fold}, {"propagate-into-attributes", dropShapeOperands}});
}

PassResult cutShapeOperands(const Graph& graph) {
  return applyRules(graph, {{"propagate-into-attributes", dropShapeOperands}});
}

}  // namespace hone
