#include "import/convert/largest_index.h"

#include <algorithm>
#include <set>

#include "expr/dimensions.h"
#include "graph/attributes.h"

namespace hone::onnx_import {
namespace {

constexpr int kMostLevels = 12;

bool keepsValues(const Node& node) {
  static const std::set<std::string_view> kOperators{"Cast",     "Expand", "Identity",
                                                     kReshapeOp, "Tile",   "Transpose"};
  return kOperators.contains(node.op);
}

// Indices are taken not to be negative.
Expr largestElement(GraphBuilder& graph, NodeId id, int levels) {
  const Node& node = graph.node(id);
  if (levels == 0 || isFloat(node.type.dtype)) {
    return {};
  }
  if (node.op == "Range") {
    const Expr start = cast(DType::Int64, elementOf(node.attributes, "start", node.type.dtype));
    const Expr delta = cast(DType::Int64, elementOf(node.attributes, "delta", node.type.dtype));
    return delta.asInteger() > 0 ? start + (node.type.shape[0] - 1) * delta : start;
  }
  if (countOf(node.type.shape).asInteger() == 1) {
    const std::optional<SymbolicValue> value = graph.symbolicValue(id);
    return value ? cast(DType::Int64, value->front()) : Expr();
  }
  if (keepsValues(node)) {
    return largestElement(graph, node.inputs[0], levels - 1);
  }
  if ((node.op != "Add" && node.op != "Mul") || node.inputs.size() != 2) {
    return {};
  }
  const Expr a = largestElement(graph, node.inputs[0], levels - 1);
  const Expr b = a ? largestElement(graph, node.inputs[1], levels - 1) : Expr();
  return !b ? Expr() : node.op == "Add" ? a + b : a * b;
}

}  // namespace

Expr largestIndex(GraphBuilder& graph, NodeId indices, size_t entry, size_t depth) {
  if (depth == 1) {
    return largestElement(graph, indices, kMostLevels);
  }
  const Node* node = &graph.node(indices);
  while (keepsValues(*node) && node->op != "Transpose") {
    node = &graph.node(node->inputs[0]);
  }
  const auto isOneCoordinate = [&](NodeId part) {
    return graph.node(part).type.shape.back().asInteger() == 1;
  };
  const bool joinsCoordinates = node->op == "Concat" && node->inputs.size() == depth &&
                                std::ranges::all_of(node->inputs, isOneCoordinate);
  return joinsCoordinates ? largestElement(graph, node->inputs[entry], kMostLevels) : Expr();
}

}  // namespace hone::onnx_import
