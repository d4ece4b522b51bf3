#include "passes/rewriter.h"

namespace hone {
namespace {

bool isEmpty(const Node& node) { return node.type.elementCount() == 0; }

Replacement emptyResult(Rewriter& graph, const Node& node) {
  if (node.op == kConstantOp || !isEmpty(node)) {
    return {};
  }
  return graph.emitConstant(Tensor(node.type));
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
