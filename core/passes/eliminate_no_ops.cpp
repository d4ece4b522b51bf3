#include <algorithm>

#include "graph/control.h"
#include "passes/rewriter.h"

namespace hone {
namespace {

bool allAre(const Node& node, const std::string& attribute, int64_t value) {
  return std::ranges::all_of(dimensionsOf(node.attributes, attribute),
                             [&](const Expr& item) { return item.asInteger() == value; });
}

bool always(const Node&) { return true; }
bool hasNoPadding(const Node& node) { return allAre(node, "before", 0) && allAre(node, "after", 0); }
bool hasUnitWindow(const Node& node) { return allAre(node, "kernel_shape", 1) && hasNoPadding(node); }
bool keepsOrder(const Node& node) { return std::ranges::is_sorted(integersOf(node.attributes, "perm")); }
bool stepsByOne(const Node& node) { return allAre(node, "steps", 1) && allAre(node, "starts", 0); }
bool hasNoBounds(const Node& node) { return node.attributes.empty(); }
bool hasOneInput(const Node& node) { return node.inputs.size() == 1; }
bool hasUnitScales(const Node& node) {
  return allAre(node, "scale_numerators", 1) && allAre(node, "scale_denominators", 1);
}

// An `op` whose result has its input's type does nothing if `isIdle` holds too.
Rule idle(std::string_view name, std::string_view op, bool (*isIdle)(const Node&)) {
  return {name, [op, isIdle](Rewriter& graph, const Node& node) {
            return node.op == op && node.type == graph.input(node).type && isIdle(node)
                       ? Replacement(node.inputs[0])
                       : Replacement();
          }};
}

Replacement unchangedResult(Rewriter& graph, const Node& node) {
  const Replacement source =
      node.op == kResultOp ? passedOn(graph.input(node), integerOf(node.attributes, "index")) : Replacement();
  return source && graph.node(*source).type == node.type ? source : Replacement();
}

}  // namespace

PassResult eliminateNoOps(const Graph& graph) {
  return applyRules(graph, {
                               idle("identity", "Identity", always),
                               {"unchanged-result", unchangedResult},
                               idle("cast-to-same-type", "Cast", always),
                               idle("reshape-to-same-shape", kReshapeOp, always),
                               idle("expand-to-same-shape", "Expand", always),
                               idle("tile-once", "Tile", always),
                               idle("concat-of-one", "Concat", hasOneInput),
                               idle("slice-of-all", "Slice", stepsByOne),
                               idle("transpose-in-order", "Transpose", keepsOrder),
                               idle("pad-by-nothing", "Pad", hasNoPadding),
                               idle("resize-by-one", "Resize", hasUnitScales),
                               idle("clip-without-bounds", "Clip", hasNoBounds),
                               idle("pool-of-one", "MaxPool", hasUnitWindow),
                               idle("pool-of-one", "AveragePool", hasUnitWindow),
                               idle("reduce-of-one", "ReduceSum", always),
                               idle("reduce-of-one", "ReduceMean", always),
                               idle("reduce-of-one", "ReduceMax", always),
                               idle("reduce-of-one", "ReduceMin", always),
                           });
}

}  // namespace hone
