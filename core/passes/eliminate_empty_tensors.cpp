#include "ops/operator.h"
#include "passes/rearrange.h"

namespace hone {
namespace {

bool isEmpty(const Node& node) { return hasNoElements(node.type.shape); }

Replacement emptyResult(Rewriter& graph, const Node& node) {
  if ((findOperator(node.op) == nullptr && node.op != kKernelOp && node.op != kRoutineOp) || !isEmpty(node)) {
    return {};
  }
  return reshaped(
      graph,
      graph.emitConstant(Tensor({node.type.dtype, hasSymbols(node.type.shape) ? Shape{0} : node.type.shape})),
      node.type.shape);
}

Replacement emptyConcatOperand(Rewriter& graph, const Node& node) {
  std::vector<NodeId> inputs = node.inputs;
  if (node.op != "Concat" || std::erase_if(inputs, [&](NodeId id) { return isEmpty(graph.node(id)); }) == 0) {
    return {};
  }
  return graph.emit(node.op, inputs, node.attributes);
}

}  // namespace

PassResult eliminateEmptyTensors(const Graph& graph) {
  return applyRules(graph, {{"empty-result", emptyResult}, {"empty-concat-operand", emptyConcatOperand}});
}

}  // namespace hone
