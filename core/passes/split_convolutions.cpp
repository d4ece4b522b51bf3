// A tap can become filters of its own. Each pixel then gives a small window of results, and OverlapAdd adds
// up the windows. So a transposed convolution multiplies no zeros, and few filters come to fill the vectors.

#include <algorithm>
#include <ranges>

#include "expr/symbol.h"
#include "ops/operator.h"
#include "passes/rearrange.h"
#include "passes/site.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// Passes do not know the target, so this is the narrower of the common vectors.
constexpr int64_t kLanes = 8;
// Adding one tap's window costs about as much as this many multiply-adds of vectors.
constexpr int64_t kCostOfOverlapping = 4;
// Taps that stay in a convolution add pixels at its borders, which is little if the input has this many for
// each.
constexpr int64_t kPixelsPerBorder = 8;

// How a window moves along one dimension.
struct Walk {
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  Expr before = 0;
  Expr after = 0;

  int64_t reach() const { return (taps - 1) * dilation; }
};

// A dimension's taps, as [gathering.taps, spreading.taps].
struct Split {
  Walk gathering;  // Of the convolution.
  Walk spreading;  // Of the OverlapAdd.
};

std::vector<Walk> walksOf(const Rewriter& graph, const Node& node) {
  std::vector<Walk> walks;
  for (const Expr& taps : graph.input(node, 1).type.shape | std::views::drop(2)) {
    const size_t d = walks.size();
    walks.push_back({fixedExtent(taps), integersOf(node.attributes, "strides")[d],
                     integersOf(node.attributes, "dilations")[d], dimensionsOf(node.attributes, "before")[d],
                     dimensionsOf(node.attributes, "after")[d]});
  }
  return walks;
}

template <typename Field>
std::vector<Field> listOf(const std::vector<Split>& splits, Walk Split::* side, Field Walk::* field) {
  std::vector<Field> list;
  std::ranges::for_each(splits, [&](const Split& split) { list.push_back(split.*side.*field); });
  return list;
}

Attributes withWalks(Attributes attributes, const std::vector<Split>& splits, Walk Split::* side) {
  attributes["strides"] = listOf(splits, side, &Walk::stride);
  attributes["dilations"] = listOf(splits, side, &Walk::dilation);
  attributes["before"] = dimensionsAttribute(canonical(listOf(splits, side, &Walk::before)));
  attributes["after"] = dimensionsAttribute(canonical(listOf(splits, side, &Walk::after)));
  return attributes;
}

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
  const NodeId mirrored = foldedIfConstant(
      graph, graph.emit("Slice", {reshaped(graph, node.inputs[1], shape)},
                        {{"starts", starts}, {"steps", steps}, {"sizes", dimensionsAttribute(shape)}}));
  return reshaped(graph, transposed(graph, mirrored, order), canonical(wanted));
}

NodeId emitSplit(Rewriter& graph, const Node& node, const std::vector<Split>& splits) {
  std::vector<NodeId> inputs{graph.emit("Conv", {node.inputs[0], splitWeights(graph, node, splits)},
                                        withWalks(node.attributes, splits, &Split::gathering))};
  std::ranges::copy(node.inputs | std::views::drop(2), std::back_inserter(inputs));
  const Attributes own{{"kernel_shape", listOf(splits, &Split::spreading, &Walk::taps)},
                       {"channels_last", node.attributes.at("channels_last")}};
  return graph.emit("OverlapAdd", inputs, withWalks(own, splits, &Split::spreading));
}

// Where the stride divides the taps, each phase is an ordinary convolution, and the windows do not overlap.
std::vector<Split> splitsOfTransposed(const Rewriter& graph, const Node& node) {
  const Shape& input = graph.input(node).type.shape;
  const size_t firstSpatial = integerOf(node.attributes, "channels_last") != 0 ? 1 : 2;
  std::vector<Split> splits;
  for (const Walk& walk : walksOf(graph, node)) {
    Walk phase{.taps = walk.taps / walk.stride, .dilation = walk.dilation};
    phase.before = phase.after = phase.reach();
    const Expr& pixels = input[firstSpatial + splits.size()];
    const bool hasPhases = walk.taps % walk.stride == 0 && (walk.stride == 1 || walk.dilation == 1) &&
                           pixels.asInteger().value_or(INT64_MAX) >= kPixelsPerBorder * phase.reach();
    splits.push_back(hasPhases ? Split{phase, {walk.stride, walk.stride, 1, walk.before, walk.after}}
                               : Split{.spreading = walk});
  }
  return splits;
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

Replacement splitIfFaster(PassContext& context, Rewriter& graph, const Node& node) {
  if ((node.op != "Conv" && node.op != "ConvTranspose") || integerOf(node.attributes, "group") != 1 ||
      !isFloat(node.type.dtype) || hasSymbols(graph.input(node, 1).type.shape) ||
      hasNoElements(graph.input(node).type.shape) || hasNoElements(node.type.shape)) {
    return {};
  }
  const std::vector<Split> splits =
      node.op == "Conv" ? splitsOfNarrow(graph, node) : splitsOfTransposed(graph, node);
  return !splits.empty() &&
                 context.choosesFirst(siteOf("taps", {node.id}, graph.lookup()), "split", "whole", true)
             ? emitSplit(graph, node, splits)
             : Replacement();
}

}  // namespace

PassResult splitConvolutions(const Graph& graph, PassContext& context) {
  return applyRules(graph, {{"taps-as-filters", std::bind_front(splitIfFaster, std::ref(context))}});
}

}  // namespace hone
