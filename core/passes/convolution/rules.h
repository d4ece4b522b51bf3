#pragma once

#include "passes/rewriter.h"

// The rules of split-convolutions, and what they share.
namespace hone::convolution {

// Passes do not know the target, so this is the narrower of the common vectors.
constexpr int64_t kLanes = 8;
// Adding one tap's window costs about as much as this many multiply-adds of vectors.
constexpr int64_t kCostOfOverlapping = 4;

// How a window moves along one dimension.
struct Walk {
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  Expr before = 0;
  Expr after = 0;

  int64_t reach() const { return (taps - 1) * dilation; }
};

// Whether it is a convolution of floats with one group.
bool isDense(const Rewriter& graph, const Node& node);
size_t firstSpatialOf(const Node& node);
std::vector<Walk> walksOf(const Rewriter& graph, const Node& node);
Attributes withWalks(Attributes attributes, const std::vector<Walk>& walks);

// Under a dilation near the image's size most taps fall in the padding, so each is applied only where it does
// not.
Replacement skipPadding(PassContext& context, Rewriter& graph, const Node& node);

// A tap can become filters of its own. Each pixel then gives a small window of results, and OverlapAdd adds
// up the windows. So a transposed convolution multiplies no zeros, and few filters come to fill the vectors.
Replacement makeTapsFilters(PassContext& context, Rewriter& graph, const Node& node);

// Adds filters of zeros up to a whole vector, and drops their results. `site` is the node that `conv` stands
// for.
Replacement widenFilters(PassContext& context, Rewriter& graph, const Node& conv, NodeId site);

}  // namespace hone::convolution
