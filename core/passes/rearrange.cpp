#include "passes/rearrange.h"

#include <algorithm>

#include "ops/evaluate_graph.h"

namespace hone {
namespace {

NodeId foldedIfConstant(Rewriter& graph, NodeId id) {
  const Node& source = graph.input(graph.node(id));
  if (source.op != kConstantOp) {
    return id;
  }
  return graph.emitConstant(
      evaluateNode(graph.node(id), graph.lookup(), [&](NodeId) { return source.value(); }));
}

}  // namespace

NodeId reshaped(Rewriter& graph, NodeId id, const Shape& shape) {
  const Node& given = graph.node(id);
  const Node& source = given.op == kReshapeOp && given.type.shape != shape ? graph.input(given) : given;
  if (source.type.shape == shape) {
    return source.id;
  }
  if (source.op == kConstantOp && !hasSymbols(shape)) {
    return graph.emitConstant(source.value().reshaped(shape));
  }
  return graph.emit(kReshapeOp, {source.id}, {{"shape", dimensionsAttribute(shape)}});
}

NodeId transposed(Rewriter& graph, NodeId id, Integers order) {
  if (const Node& earlier = graph.node(id); earlier.op == "Transpose") {
    order = permuted(integersOf(earlier.attributes, "perm"), order);
    id = earlier.inputs[0];
  }
  const Node& source = graph.node(id);
  if (keepsByteOrder(source.type.shape, order)) {
    return reshaped(graph, id, permuted(source.type.shape, order));
  }
  return foldedIfConstant(graph, graph.emit("Transpose", {id}, {{"perm", order}}));
}

NodeId sliced(Rewriter& graph, NodeId id, const Integers& starts, const Integers& steps, const Shape& sizes) {
  return foldedIfConstant(
      graph, graph.emit("Slice", {id},
                        {{"starts", starts}, {"steps", steps}, {"sizes", dimensionsAttribute(sizes)}}));
}

NodeId padded(Rewriter& graph, NodeId id, const Integers& before, const Integers& after) {
  return foldedIfConstant(
      graph,
      graph.emit("Pad", {id}, {{"before", before}, {"after", after}, {"mode", "constant"}, {"value", 0.0}}));
}

bool keepsByteOrder(const Shape& input, const Integers& order) {
  Integers moved = order;
  std::erase_if(moved, [&](int64_t d) { return input[d].asInteger() == 1; });
  return std::ranges::is_sorted(moved);
}

}  // namespace hone
