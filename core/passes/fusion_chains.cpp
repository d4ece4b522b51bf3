#include <algorithm>

#include "expr/symbol.h"
#include "kernel/chain.h"
#include "ops/operator.h"
#include "passes/fusion_joins.h"
#include "passes/site.h"

namespace hone {
namespace {

// About a level 2 cache. Passes do not know the target, so that one graph serves every machine's records.
constexpr int64_t kWideBytes = 512 << 10;
// Each row reads all the weights, and needs several register tiles to repay its loops.
constexpr int64_t kMostWeightBytes = 128 << 10;
constexpr int64_t kShortestRow = 24;
constexpr int64_t kFewestChannels = 8;
constexpr size_t kMostLinks = 3;

// The kinds of layer that the default tells apart.
enum class Link : uint8_t {
  None,
  Dense,
  Pointwise,
  Winograd,  // A convolution that Winograd's algorithm suits, which works by tiles and not by rows.
  Depthwise,
  Pool,
  PairPool,  // 2x2 with stride 2 and no padding, whose windows lie within Winograd's tiles.
};

bool isAll(const Node& node, const std::string& attribute, int64_t value) {
  const auto* list = std::get_if<Integers>(&node.attributes.at(attribute));
  return list != nullptr && std::ranges::count(*list, value) == std::ssize(*list);
}

int64_t imageBytes(const TensorType& type) {
  return typicalCount({type.shape.begin() + 1, type.shape.end()}) * byteSize(type.dtype);
}

// Of an anchor in a chain, which therefore gives images of a fixed size.
Link linkOf(const Node& node, const Graph& graph) {
  // A SumPool lies between the powers of an LpPool, and chaining it is not known to pay.
  const bool isPool = hasTrait(node, Trait::Pool) && node.op != "SumPool";
  const Shape& shape = node.type.shape;
  if ((!isPool && node.op != "Conv") || node.type.dtype != DType::Float32 ||
      integerOf(node.attributes, "channels_last") == 0 || fixedExtent(shape[3]) < kFewestChannels) {
    return Link::None;
  }
  if (isPool) {
    const Shape& input = graph.node(node.inputs[0]).type.shape;
    const bool isPairs = isAll(node, "kernel_shape", 2) && isAll(node, "strides", 2) &&
                         isAll(node, "dilations", 1) && isAll(node, "before", 0) &&
                         shape[1] == floorDiv(input[1], 2) && shape[2] == floorDiv(input[2], 2);
    return isPairs ? Link::PairPool : Link::Pool;
  }
  const Node& weight = graph.node(node.inputs[1]);
  const bool isNarrowed = precisionOf(node) != Precision::Float32;
  if (weight.op != kConstantOp && !isNarrowed) {
    return Link::None;
  }
  const Integers filter = weight.type.extents();
  if (const int64_t groups = integerOf(node.attributes, "group"); groups != 1) {
    return groups == filter[0] && filter[1] == 1 ? Link::Depthwise : Link::None;
  }
  if (filter[2] == 3 && filter[3] == 3 && isAll(node, "strides", 1) && filter[1] >= kFewestChannels) {
    return isAll(node, "dilations", 1) ? Link::Winograd : Link::None;
  }
  // Rows that slide are not narrowed.
  if (isNarrowed || weight.type.byteCount() > kMostWeightBytes) {
    return Link::None;
  }
  return filter[2] * filter[3] == 1 && isAll(node, "strides", 1) ? Link::Pointwise : Link::Dense;
}

bool gainsFromChain(Link first, Link second) {
  switch (first) {
    case Link::Dense:
    case Link::Pointwise:
      return second == Link::Depthwise || second == Link::Pool || second == Link::PairPool;
    case Link::Winograd:
      return second == Link::PairPool;
    case Link::Depthwise:
      return second == Link::Pointwise;
    default:
      return false;
  }
}

bool canBeChained(const std::vector<NodeId>& members, const Graph& graph) {
  std::vector<const Node*> nodes;
  std::ranges::transform(members, std::back_inserter(nodes), [&](NodeId id) { return &graph.node(id); });
  return members.size() <= kMaxFusedOperators &&
         !linksOf(kernelOf(nodes, std::bind_front(&Graph::node, &graph)).kernel).empty();
}

// Whether `next` should join the anchors `before` it.
bool isWorthChaining(const std::vector<const Node*>& before, const Node& next, const Graph& graph) {
  const Link last = linkOf(*before.back(), graph);
  if (before.size() >= kMostLinks || !gainsFromChain(last, linkOf(next, graph))) {
    return false;
  }
  // Once rows flow through the cache, a narrower tensor may as well stay there too.
  return last == Link::Winograd || before.size() > 1 ||
         (imageBytes(graph.node(next.inputs[0]).type) > kWideBytes &&
          fixedExtent(next.type.shape[2]) >= kShortestRow);
}

}  // namespace

FusionGroups joinChains(const Graph& graph, FusionGroups groups, PassContext& context) {
  const std::unordered_map<NodeId, int> uses = countUses(graph);
  for (const NodePtr& last : graph.nodes()) {
    const auto group = groups.find(last->id);
    const auto anchors = group == groups.end() ? std::vector<const Node*>{} : anchorsOf(group->second, graph);
    const auto earlier = anchors.empty() ? groups.end() : groups.find(anchors[0]->inputs[0]);
    if (earlier == groups.end() || uses.at(earlier->first) != 1) {
      continue;
    }
    const auto before = anchorsOf(earlier->second, graph);
    std::vector<NodeId> joined = joinedMembers(earlier->second, group->second);
    if (!before.empty() && canBeChained(joined, graph) &&
        context.choosesFirst(siteOf("chain", joined, std::bind_front(&Graph::node, &graph)), "chained",
                             "apart", isWorthChaining(before, *anchors[0], graph))) {
      group->second = std::move(joined);
      groups.erase(earlier);
    }
  }
  return groups;
}

}  // namespace hone
