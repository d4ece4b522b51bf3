#include <algorithm>
#include <ranges>

#include "expr/symbol.h"
#include "passes/convolution/rules.h"
#include "passes/rearrange.h"
#include "passes/site.h"
#include "support/arithmetic.h"

namespace hone::convolution {
namespace {

// Taps that stay in a convolution add pixels at its borders, which is little if the input has this many for
// each.
constexpr int64_t kPixelsPerBorder = 8;
// Enough for 5x5 taps at a stride of 2.
constexpr double kMostGrowth = 8;

// A dimension's taps, as [gathering.taps, spreading.taps].
struct Split {
  Walk gathering;  // Of the convolution.
  Walk spreading;  // Of the OverlapAdd.
};

// As [spread taps and filter, channel, gathered taps]. The taps that change their role run backwards.
NodeId splitWeights(Rewriter& graph, const Node& node, const std::vector<Split>& splits) {
  const bool isTransposed = node.op == "ConvTranspose";
  const Shape& given = graph.input(node, 1).type.shape;
  const int64_t filterAxis = isTransposed ? 1 : 0;
  Shape shape{given[0], given[1]};
  Integers starts{0, 0};
  Integers steps{1, 1};
  Integers order{filterAxis, 1 - filterAxis};
  Shape wanted{given[filterAxis], given[1 - filterAxis]};
  for (int64_t d = 0; const auto& [gathering, spreading] : splits) {
    shape.insert(shape.end(), {gathering.taps, spreading.taps});
    starts.insert(starts.end(),
                  {isTransposed ? gathering.taps - 1 : 0, isTransposed ? 0 : spreading.taps - 1});
    steps.insert(steps.end(), {isTransposed ? -1 : 1, isTransposed ? 1 : -1});
    order.push_back(2 + 2 * d);
    order.insert(order.begin() + d, 3 + 2 * d);
    wanted[0] = wanted[0] * spreading.taps;
    wanted.emplace_back(gathering.taps);
    ++d;
  }
  const NodeId mirrored = sliced(graph, reshaped(graph, node.inputs[1], shape), starts, steps, shape);
  return reshaped(graph, transposed(graph, mirrored, order), canonical(wanted));
}

NodeId emitSplit(PassContext& context, Rewriter& graph, const Node& node, const std::vector<Split>& splits) {
  std::vector<Walk> gathering;
  std::vector<Walk> spreading;
  Integers window;
  for (const Split& split : splits) {
    gathering.push_back(split.gathering);
    spreading.push_back(split.spreading);
    window.push_back(split.spreading.taps);
  }
  const NodeId conv = graph.emit("Conv", {node.inputs[0], splitWeights(graph, node, splits)},
                                 withWalks(node.attributes, gathering));
  std::vector<NodeId> inputs{widenFilters(context, graph, graph.node(conv), node.id).value_or(conv)};
  std::ranges::copy(node.inputs | std::views::drop(2), std::back_inserter(inputs));
  const Attributes own{{"kernel_shape", window}, {"channels_last", node.attributes.at("channels_last")}};
  return graph.emit("OverlapAdd", inputs, withWalks(own, spreading));
}

// Where the stride divides the taps, each phase is an ordinary convolution, and the windows do not overlap.
std::vector<Split> splitsOfTransposed(const Rewriter& graph, const Node& node) {
  const Shape& input = graph.input(node).type.shape;
  std::vector<Split> splits;
  for (const Walk& walk : walksOf(graph, node)) {
    Walk phase{.taps = walk.taps / walk.stride, .dilation = walk.dilation};
    phase.before = phase.after = phase.reach();
    const Expr& pixels = input[firstSpatialOf(node) + splits.size()];
    const bool hasPhases = walk.taps % walk.stride == 0 && (walk.stride == 1 || walk.dilation == 1) &&
                           pixels.asInteger().value_or(INT64_MAX) >= kPixelsPerBorder * phase.reach();
    splits.push_back(hasPhases ? Split{phase, {walk.stride, walk.stride, 1, walk.before, walk.after}}
                               : Split{.spreading = walk});
  }
  return splits;
}

// The size of the stored windows over that of the result. An open dimension counts as long.
double growthOf(const Rewriter& graph, const Node& node, const std::vector<Split>& splits) {
  double growth = 1;
  for (size_t d = firstSpatialOf(node); const Split& split : splits) {
    const Shape sizes{graph.input(node).type.shape[d], node.type.shape[d]};
    growth *= static_cast<double>(split.spreading.taps) *
              (hasSymbols(sizes)
                   ? 1 / static_cast<double>(split.spreading.stride)
                   : static_cast<double>(fixedExtent(sizes[0])) / static_cast<double>(fixedExtent(sizes[1])));
    ++d;
  }
  return growth;
}

// Spreads the taps of as many of the last dimensions as is cheapest. Empty if that is none.
std::vector<Split> splitsOfNarrow(const Rewriter& graph, const Node& node) {
  const TensorType& weights = graph.input(node, 1).type;
  const int64_t filters = fixedExtent(weights.shape[0]);
  const int64_t depth = typicalCount(weights.shape) / filters;
  std::vector<Split> splits;
  std::ranges::for_each(walksOf(graph, node), [&](const Walk& walk) { splits.push_back({walk}); });
  std::vector<Split> best;
  int64_t lowest = depth;
  int64_t spread = 1;
  for (auto split = splits.rbegin(); 2 * filters <= kLanes && split != splits.rend(); ++split) {
    const Walk walk = split->gathering;
    if (walk.stride != 1) {
      break;
    }
    *split = {
        .spreading = {walk.taps, 1, walk.dilation, walk.reach() - walk.before, walk.reach() - walk.after}};
    spread *= walk.taps;
    if (const int64_t cost = ceilDiv(filters * spread, kLanes) * depth / spread + kCostOfOverlapping * spread;
        cost < lowest) {
      lowest = cost;
      best = splits;
    }
  }
  return best;
}

}  // namespace

Replacement makeTapsFilters(PassContext& context, Rewriter& graph, const Node& node) {
  if (!isDense(graph, node)) {
    return {};
  }
  const std::vector<Split> splits =
      node.op == "Conv" ? splitsOfNarrow(graph, node) : splitsOfTransposed(graph, node);
  return !splits.empty() &&
                 context.choosesFirst(siteOf("taps", {node.id}, graph.lookup()), "split", "whole",
                                      node.op == "Conv" || growthOf(graph, node, splits) <= kMostGrowth)
             ? emitSplit(context, graph, node, splits)
             : Replacement();
}

}  // namespace hone::convolution
