#include <bit>
#include <ranges>

#include "passes/convolution/rules.h"
#include "passes/rearrange.h"
#include "passes/site.h"
#include "support/arithmetic.h"

namespace hone::convolution {
namespace {

// Filters are added only to spare one instruction in this many.
constexpr int64_t kPiecesPerSpared = 6;

// What is left over after the last whole vector takes an instruction for each power of two in it.
bool wastesVectors(const Node& weights) {
  const int64_t filters = fixedExtent(weights.type.shape[0]);
  const int64_t pieces = filters / kLanes + std::popcount<uint64_t>(filters % kLanes);
  const int64_t spared = pieces - ceilDiv(filters, kLanes);
  // The results are then copied, which the spared work must repay.
  return weights.op == kConstantOp && spared * kPiecesPerSpared >= pieces &&
         spared * weights.type.elementCount() / filters > kCostOfOverlapping * pieces;
}

NodeId emitWidened(Rewriter& graph, const Node& conv) {
  std::vector<NodeId> inputs = conv.inputs;
  for (NodeId& id : inputs | std::views::drop(1)) {
    const Integers extents = graph.node(id).type.extents();
    Integers after(extents.size(), 0);
    after[0] = roundUp(extents[0], kLanes) - extents[0];
    id = padded(graph, id, Integers(extents.size(), 0), after);
  }
  const size_t rank = conv.type.shape.size();
  return sliced(graph, graph.emit(conv.op, inputs, conv.attributes), Integers(rank, 0), Integers(rank, 1),
                conv.type.shape);
}

}  // namespace

Replacement widenFilters(PassContext& context, Rewriter& graph, const Node& conv, NodeId site) {
  return conv.op == "Conv" && isDense(graph, conv) && firstSpatialOf(conv) == 1 &&
                 wastesVectors(graph.input(conv, 1)) &&
                 context.choosesFirst(siteOf("filters", {site}, graph.lookup()), "widened", "exact", true)
             ? emitWidened(graph, conv)
             : Replacement();
}

}  // namespace hone::convolution
