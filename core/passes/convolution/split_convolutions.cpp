#include <ranges>

#include "expr/dimensions.h"
#include "passes/convolution/rules.h"

namespace hone {
namespace convolution {

size_t firstSpatialOf(const Node& node) { return integerOf(node.attributes, "channels_last") != 0 ? 1 : 2; }

bool isDense(const Rewriter& graph, const Node& node) {
  return (node.op == "Conv" || node.op == "ConvTranspose") && integerOf(node.attributes, "group") == 1 &&
         isFloat(node.type.dtype) && !hasSymbols(graph.input(node, 1).type.shape) &&
         !hasNoElements(graph.input(node).type.shape) && !hasNoElements(node.type.shape);
}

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

Attributes withWalks(Attributes attributes, const std::vector<Walk>& walks) {
  Integers strides;
  Integers dilations;
  Shape before;
  Shape after;
  for (const Walk& walk : walks) {
    strides.push_back(walk.stride);
    dilations.push_back(walk.dilation);
    before.push_back(canonical(walk.before));
    after.push_back(canonical(walk.after));
  }
  attributes["strides"] = strides;
  attributes["dilations"] = dilations;
  attributes["before"] = dimensionsAttribute(before);
  attributes["after"] = dimensionsAttribute(after);
  return attributes;
}

}  // namespace convolution

PassResult splitConvolutions(const Graph& graph, PassContext& context) {
  const auto widen = [&](Rewriter& rewriter, const Node& node) {
    return convolution::widenFilters(context, rewriter, node, node.id);
  };
  return applyRules(graph,
                    {{"skip-padding", std::bind_front(convolution::skipPadding, std::ref(context))},
                     {"taps-as-filters", std::bind_front(convolution::makeTapsFilters, std::ref(context))},
                     {"widen-filters", widen}});
}

}  // namespace hone
