#include <algorithm>
#include <ranges>

#include "expr/symbol.h"
#include "passes/convolution/rules.h"
#include "passes/rearrange.h"
#include "passes/site.h"
#include "support/arithmetic.h"

namespace hone::convolution {
namespace {

// Each tap is a kernel of its own if there are few, and if they have only this share of the whole window's
// work, which Winograd's algorithm would cut too. Their results are then added, so each sum must be long.
constexpr size_t kMostTapsApart = 9;
constexpr double kMostShareApart = 0.6;
constexpr int64_t kFewestChannelsApart = 64;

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
  const NodeId sums = graph.emit("Conv",
                                 {sliced(graph, node.inputs[0], firstPixel, steps, pixels),
                                  sliced(graph, node.inputs[1], tap, Integers(rank, 1), weights)},
                                 withWalks(node.attributes, std::vector<Walk>(reaches.size())));
  return padded(graph, sums, before, after);
}

}  // namespace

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

}  // namespace hone::convolution
