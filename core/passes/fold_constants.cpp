#include <algorithm>
#include <unordered_set>

#include "ops/evaluate_graph.h"
#include "ops/half_precision.h"
#include "ops/operator.h"
#include "ops/symbolic_value.h"
#include "passes/quantization/terms.h"
#include "passes/rewriter.h"

namespace hone {
namespace {

// A result that is larger than this and than its operands is cheaper to broadcast in a kernel than to store.
constexpr int64_t kLargestGrownConstant = 1 << 16;
// The reference evaluator is slow; more work than this is left to a kernel.
constexpr double kMaxOperations = 2e8;

Replacement fold(Rewriter& graph, const Node& node) {
  if (findOperator(node.op) == nullptr || dependsOnSymbols(node)) {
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
      evaluateNode(node, graph.lookup(), [&](NodeId id) { return graph.node(id).value(); }));
}

// The widenings of float16 constants that each user does as it loads them, so that the library does not
// hold twice the bytes. Rules look for small element-wise operands, so those are folded.
std::unordered_set<NodeId> castsLeftToKernels(const Graph& graph) {
  std::unordered_set<NodeId> fixed;
  std::unordered_set<NodeId> wantedWide;
  std::unordered_set<NodeId> casts;
  for (const NodePtr& node : graph.nodes()) {
    const Operator* op = findOperator(node->op);
    const auto isFixed = [&](NodeId id) { return fixed.contains(id); };
    if (node->op == kConstantOp ||
        (op != nullptr && !dependsOnSymbols(*node) && std::ranges::all_of(dataInputs(*node), isFixed))) {
      fixed.insert(node->id);
    }
    for (NodeId id : node->inputs) {
      if (op != nullptr && !isFixed(node->id) && isFixed(id) && isImplicitWidening(graph.node(id)) &&
          op->fusion == Fusion::ElementWise && graph.node(id).type.elementCount() > kLargestGrownConstant) {
        casts.insert(id);
      } else {
        wantedWide.insert(id);
      }
    }
  }
  std::erase_if(casts, [&](NodeId id) { return wantedWide.contains(id); });
  return casts;
}

// Arithmetic on open dimensions becomes a constant, or else one Shape node that its users can absorb.
Replacement foldShapeArithmetic(Rewriter& graph, const Node& node) {
  const auto isSymbolic = [&](NodeId id) {
    const Node& operand = graph.node(id);
    return (operand.op == kConstantOp || operand.op == "Shape") && isSmall(operand.type);
  };
  if (node.op == "Shape" || findOperator(node.op) == nullptr ||
      !std::ranges::all_of(dataInputs(node), isSymbolic)) {
    return {};
  }
  const SymbolicValue value = evaluateSymbolically(node, graph.lookup(), [&](NodeId id) {
    const Node& operand = graph.node(id);
    return operand.op == kConstantOp ? symbolicValueOf(operand.value())
                                     : dimensionsOf(operand.attributes, "extents");
  });
  if (value.empty() || !isComplete(value, node.type)) {
    return {};
  }
  const Tensor fixed = asTensor(value, node.type);
  return fixed ? graph.emitConstant(fixed) : graph.emit("Shape", {}, shapeAttributes(value, node.type));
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
  std::unordered_set<NodeId> kept = quantizedWeights(graph);
  kept.merge(castsLeftToKernels(graph));
  const auto foldUnlessKept = [&](Rewriter& rewriter, const Node& node) {
    return kept.contains(node.id) ? Replacement() : fold(rewriter, node);
  };
  return applyRules(graph, {{"fold", foldUnlessKept},
                            {"fold-shape-arithmetic", foldShapeArithmetic},
                            {"propagate-into-attributes", dropShapeOperands}});
}

PassResult cutShapeOperands(const Graph& graph) {
  return applyRules(graph, {{"propagate-into-attributes", dropShapeOperands}});
}

}  // namespace hone
