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

// Each tap is a kernel of its own if there are few, and if they have only this share of the whole window's
// work, which Winograd's algorithm would cut too. Their results are then added, so each sum must be long.
constexpr size_t kMostTapsApart = 9;
constexpr double kMostShareApart = 0.6;
constexpr int64_t kFewestChannelsApart = 64;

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

size_t firstSpatialOf(const Node& node) { return integerOf(node.attributes, "channels_last") != 0 ? 1 : 2; }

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

NodeId emitSlice(Rewriter& graph, NodeId id, const Integers& starts, const Integers& steps,
                 const Shape& sizes) {
  return foldedIfConstant(
      graph, graph.emit("Slice", {id},
                        {{"starts", starts}, {"steps", steps}, {"sizes", dimensionsAttribute(sizes)}}));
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
  const NodeId mirrored = emitSlice(graph, reshaped(graph, node.inputs[1], shape), starts, steps, shape);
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

bool isDense(const Rewriter& graph, const Node& node) {
  return (node.op == "Conv" || node.op == "ConvTranspose") && integerOf(node.attributes, "group") == 1 &&
         isFloat(node.type.dtype) && !hasSymbols(graph.input(node, 1).type.shape) &&
         !hasNoElements(graph.input(node).type.shape) && !hasNoElements(node.type.shape);
}

// The results along one dimension for which a tap lies inside the input.
struct Reach {
  int64_t tap = 0;
  int64_t firstResult = 0;
  int64_t results = 0;
  int64_t firstPixel = 0;
};

// For each tap that ever lies inside the input, its reach along each dimension. Empty if there are too many,
// or if the sizes are open.
std::vector<std::vector<Reach>> reachesOf(const Rewriter& graph, const Node& node) {
  std::vector<std::vector<Reach>> all(1);
  for (size_t d = firstSpatialOf(node); const Walk& walk : walksOf(graph, node)) {
    const Shape sizes{graph.input(node).type.shape[d], node.type.shape[d], walk.before};
    ++d;
    const std::vector<std::vector<Reach>> earlier = std::exchange(all, {});
    for (int64_t tap = 0; tap < walk.taps; ++tap) {
      if (hasSymbols(sizes) || all.size() > kMostTapsApart) {
        return {};
      }
      const int64_t offset = tap * walk.dilation - fixedExtent(walk.before);
      const int64_t first = ceilDiv(std::max<int64_t>(-offset, 0), walk.stride);
      const int64_t end = std::min(ceilDiv(std::max<int64_t>(fixedExtent(sizes[0]) - offset, 0), walk.stride),
                                   fixedExtent(sizes[1]));
      for (size_t i = 0; first < end && i < earlier.size(); ++i) {
        all.emplace_back(earlier[i]).push_back({tap, first, end - first, first * walk.stride + offset});
      }
    }
  }
  return all.size() <= kMostTapsApart ? all : std::vector<std::vector<Reach>>();
}

// A 1x1 convolution of the pixels that the tap reads, with zeros around it.
NodeId emitOneTap(Rewriter& graph, const Node& node, const std::vector<Reach>& reaches) {
  const size_t rank = node.type.shape.size();
  Shape pixels = graph.input(node).type.shape;
  Shape weights = graph.input(node, 1).type.shape;
  Integers firstPixel(rank, 0);
  Integers steps(rank, 1);
  Integers tap(rank, 0);
  Integers before(rank, 0);
  Integers after(rank, 0);
  for (size_t i = 0; const Reach& reach : reaches) {
    const size_t d = firstSpatialOf(node) + i;
    pixels[d] = reach.results;
    firstPixel[d] = reach.firstPixel;
    steps[d] = integersOf(node.attributes, "strides")[i];
    before[d] = reach.firstResult;
    after[d] = fixedExtent(node.type.shape[d]) - reach.firstResult - reach.results;
    weights[2 + i] = 1;
    tap[2 + i++] = reach.tap;
  }
  const NodeId sums =
      graph.emit("Conv",
                 {emitSlice(graph, node.inputs[0], firstPixel, steps, pixels),
                  emitSlice(graph, node.inputs[1], tap, Integers(rank, 1), weights)},
                 withWalks(node.attributes, std::vector<Split>(reaches.size()), &Split::gathering));
  return graph.emit("Pad", {sums},
                    {{"before", before}, {"after", after}, {"mode", "constant"}, {"value", 0.0}});
}

// Under a dilation near the image's size, most taps fall in the padding.
Replacement skipPadding(PassContext& context, Rewriter& graph, const Node& node) {
  if (node.op != "Conv" || !isDense(graph, node)) {
    return {};
  }
  const std::vector<std::vector<Reach>> taps = reachesOf(graph, node);
  const Integers weights = graph.input(node, 1).type.extents();
  double share = 0;
  for (const std::vector<Reach>& reaches : taps) {
    double own = 1;
    for (size_t i = 0; const Reach& reach : reaches) {
      own *= static_cast<double>(reach.results) /
             static_cast<double>(weights[2 + i] * fixedExtent(node.type.shape[firstSpatialOf(node) + i]));
      ++i;
    }
    share += own;
  }
  if (taps.empty() || share > kMostShareApart || weights[1] < kFewestChannelsApart ||
      !context.choosesFirst(siteOf("padding", {node.id}, graph.lookup()), "skipped", "multiplied", true)) {
    return {};
  }
  NodeId sum = emitOneTap(graph, node, taps[0]);
  for (const std::vector<Reach>& reaches : taps | std::views::drop(1)) {
    sum = graph.emit("Add", {sum, emitOneTap(graph, node, reaches)});
  }
  if (node.inputs.size() < 3) {
    return sum;
  }
  Shape perFilter(firstSpatialOf(node) == 1 ? 1 : weights.size() - 1, 1);
  perFilter[0] = weights[0];
  return graph.emit("Add", {sum, reshaped(graph, node.inputs[2], perFilter)});
}

Replacement splitIfFaster(PassContext& context, Rewriter& graph, const Node& node) {
  if (!isDense(graph, node)) {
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
  return applyRules(graph, {{"skip-padding", std::bind_front(skipPadding, std::ref(context))},
                            {"taps-as-filters", std::bind_front(splitIfFaster, std::ref(context))}});
}

}  // namespace hone
