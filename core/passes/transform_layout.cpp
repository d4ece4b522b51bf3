// Each rule wraps a node in Transposes, to channels last and back. The one going in cancels the one that came
// out of the producer, so the way back moves down the graph until it meets a node that needs channels first.

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "expr/symbol.h"
#include "ops/operator.h"
#include "passes/rearrange.h"
#include "passes/site.h"

namespace hone {
namespace {

constexpr int64_t kGrowthWorthLeaving = 4;

// 0, 2, 3, 1
Integers toChannelsLast(int rank) {
  Integers order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

// 0, 3, 1, 2, which is also where each dimension stands once channels are last.
Integers toChannelsFirst(int rank) {
  Integers order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  return order;
}

bool suitsEitherLayout(const Node& node) {
  return hasTrait(node, Trait::Pool) || (hasTrait(node, Trait::ByChannel) && node.type.rank() > 2);
}

// The nodes whose results lead, through operators that work in any layout, to a convolution.
std::unordered_set<NodeId> findConvolutionFeeders(const Graph& graph) {
  std::unordered_set<NodeId> feeders;
  for (const NodePtr& node : std::views::reverse(graph.nodes())) {
    const bool passesOn = node->op == kReshapeOp || suitsEitherLayout(*node) ||
                          hasTrait(*node, Trait::AlongAxes) || fusionOf(*node) == Fusion::ElementWise ||
                          fusionOf(*node) == Fusion::Movement;
    if (hasTrait(*node, Trait::Convolution) || (passesOn && feeders.contains(node->id))) {
      feeders.insert(node->inputs.begin(), node->inputs.end());
    }
  }
  return feeders;
}

// Dimensions on both sides of a Reshape that hold the same elements.
struct Run {
  Integers from;  // Without those of size 1, as is `to`.
  Integers to;
};

// From the first open dimension that is split, merged or named anew, all the rest are one run.
std::vector<Run> runsOf(const Shape& before, const Shape& after) {
  const auto longDimensions = [](const Shape& shape) {
    Integers found;
    for (int64_t d = std::ssize(shape); d-- > 0;) {
      found.insert(found.end(), shape[d] == 1 ? 0 : 1, d);
    }
    return found;
  };
  Integers from = longDimensions(before);
  Integers to = longDimensions(after);
  const auto take = [](Integers& source, Integers& into, const Shape& shape) {
    into.push_back(source.back());
    source.pop_back();
    return shape[into.back()];
  };
  std::vector<Run> runs;
  while (!from.empty() && !to.empty()) {
    Run& run = runs.emplace_back();
    Expr left = take(from, run.from, before);
    Expr right = take(to, run.to, after);
    while (left != right) {
      const bool growsLeft = left.asInteger() < right.asInteger();
      if (!left.asInteger() || !right.asInteger() || (growsLeft ? from : to).empty()) {
        run.from.insert(run.from.end(), from.rbegin(), from.rend());
        run.to.insert(run.to.end(), to.rbegin(), to.rend());
        return runs;
      }
      (growsLeft ? left : right) =
          growsLeft ? left * take(from, run.from, before) : right * take(to, run.to, after);
    }
  }
  return from.empty() && to.empty() ? runs : std::vector<Run>{};
}

Integers inverseOf(const Integers& order) {
  Integers inverse(order.size());
  for (int64_t position = 0; position < std::ssize(order); ++position) {
    inverse[order[position]] = position;
  }
  return inverse;
}

class LayoutRules {
 public:
  LayoutRules(const Graph& graph, PassContext& context)
      : context_(context), feeders_(findConvolutionFeeders(graph)) {
    for (const NodePtr& node : graph.nodes()) {
      if (node->op == "Transpose") {
        transposed_.insert(node->inputs[0]);
      }
    }
  }

  Replacement window(Rewriter& graph, const Node& node) {
    const bool isConvolution = hasTrait(node, Trait::Convolution);
    if ((!isConvolution && !suitsEitherLayout(node)) || integerOf(node.attributes, "channels_last") != 0) {
      return {};
    }
    // A pool with no convolution on either side gains less than two conversions would cost.
    const bool arrivesLast = follows(graph, node);
    const bool isWorthIt = isConvolution || arrivesLast || feeders_.contains(node.id);
    const Site site = siteOf("layout", {node.id}, graph.lookup(), arrivesLast ? "after channels last" : "");
    if (!context_.choosesFirst(site, "channels-last", "channels-first", isWorthIt)) {
      return {};
    }
    Attributes attributes = node.attributes;
    attributes["channels_last"] = 1;
    std::vector<NodeId> inputs = node.inputs;
    inputs[0] = enter(graph, inputs[0], node.type.rank());
    return leave(graph, graph.emit(node.op, inputs, attributes));
  }

  Replacement elementWise(Rewriter& graph, const Node& node) {
    if (fusionOf(node) != Fusion::ElementWise || !follows(graph, node)) {
      return {};
    }
    std::vector<NodeId> inputs;
    for (NodeId id : dataInputs(node)) {
      const bool isScalar =
          std::ranges::all_of(graph.node(id).type.shape, [](const Expr& d) { return d == 1; }) &&
          !exits_.contains(id);
      inputs.push_back(isScalar ? id : enter(graph, id, node.type.rank()));
    }
    return leave(graph, graph.emit(node.op, inputs, node.attributes));
  }

  Replacement concat(Rewriter& graph, const Node& node) {
    if (node.op != "Concat" || !follows(graph, node)) {
      return {};
    }
    std::vector<NodeId> inputs;
    for (NodeId id : node.inputs) {
      inputs.push_back(enter(graph, id, node.type.rank()));
    }
    const int64_t axis = toChannelsFirst(node.type.rank())[integerOf(node.attributes, "axis")];
    return leave(graph, graph.emit(node.op, inputs, {{"axis", axis}}));
  }

  Replacement perDimension(Rewriter& graph, const Node& node) {
    if (!hasTrait(node, Trait::ListsByDimension) || dataInputs(node).size() != 1 || !follows(graph, node)) {
      return {};
    }
    // Where the region ends anyway, it is the small tensor that should be converted.
    if (!feeders_.contains(node.id) &&
        typicalCount(node.type.shape) > kGrowthWorthLeaving * typicalCount(graph.input(node).type.shape)) {
      return {};
    }
    Attributes attributes = node.attributes;
    for (auto& [name, value] : attributes) {
      if (auto* list = std::get_if<Integers>(&value)) {
        *list = permuted(*list, toChannelsLast(node.type.rank()));
      } else if (auto* sizes = std::get_if<Shape>(&value)) {
        *sizes = permuted(*sizes, toChannelsLast(node.type.rank()));
      }
    }
    return leave(graph, graph.emit(node.op, {enter(graph, node.inputs[0], node.type.rank())}, attributes));
  }

  Replacement reduction(Rewriter& graph, const Node& node) {
    if (!hasTrait(node, Trait::AlongAxes) || !exits_.contains(node.inputs[0])) {
      return {};
    }
    const int rank = graph.input(node).type.rank();
    Attributes attributes = node.attributes;
    auto& axes = std::get<Integers>(attributes.at("axes"));
    const bool keepsRank = node.type.rank() == rank;
    const bool reducesSpace = std::ranges::count_if(axes, [](int64_t axis) { return axis >= 2; }) == rank - 2;
    if (!keepsRank && !reducesSpace) {
      return {};
    }
    axes = permuted(toChannelsFirst(rank), axes);
    std::ranges::sort(axes);
    const NodeId result = graph.emit(node.op, {enter(graph, node.inputs[0], rank)}, attributes);
    return keepsRank ? leave(graph, result) : result;
  }

  // It needs its axes last, so here it is spelled without that.
  Replacement layerNormalization(Rewriter& graph, const Node& node) {
    const int rank = node.type.rank();
    if (node.op != "LayerNormalization" || !exits_.contains(node.inputs[0])) {
      return {};
    }
    const Integers positions = toChannelsFirst(rank);
    Integers axes(positions.begin() + integerOf(node.attributes, "axis"), positions.end());
    std::ranges::sort(axes);
    NodeId result = graph.emit("Standardize", {enter(graph, node.inputs[0], rank)},
                               {{"axes", axes}, {"epsilon", node.attributes.at("epsilon")}});
    for (size_t i = 1; i < node.inputs.size(); ++i) {
      result = graph.emit(i == 1 ? "Mul" : "Add", {result, enter(graph, node.inputs[i], rank)});
    }
    return leave(graph, result);
  }

  Replacement transpose(Rewriter& graph, const Node& node) {
    if (node.op != "Transpose") {
      return {};
    }
    if (!conversions_.contains(node.inputs[0])) {
      // The model's own, as where tokens become an image, may cancel against a convolution's too.
      if (feeders_.contains(node.id)) {
        noteConversion(graph, node.id);
      }
      return {};
    }
    const NodeId merged = transposed(graph, node.inputs[0], integersOf(node.attributes, "perm"));
    return graph.node(merged).op == "Transpose" ? noteConversion(graph, merged) : merged;
  }

  // A Reshape that splits or merges dimensions does the same to the tensor before its conversion, which may
  // then cancel against a later one: a channel shuffle or a detector's head never has its channels first.
  Replacement reshape(Rewriter& graph, const Node& node) {
    if (node.op != kReshapeOp || !conversions_.contains(node.inputs[0]) ||
        (graph.useCount(node.inputs[0]) != 1 && !feeders_.contains(node.id) &&
         !transposed_.contains(node.id))) {
      return {};
    }
    const Node& conversion = graph.input(node);
    const Integers& perm = integersOf(conversion.attributes, "perm");
    std::vector<Run> runs = runsOf(conversion.type.shape, node.type.shape);
    if (runs.size() < 2) {
      return {};
    }
    const auto sourceOf = [&](const Run& run) { return perm[run.from.back()]; };
    std::ranges::sort(runs, {}, sourceOf);
    // Dimensions of size 1 could go anywhere. A leading one, such as a batch, stays in front.
    const auto ordered = [&](const Shape& shape, Integers Run::* side) {
      Integers order;
      for (int64_t d = 0; d < std::ssize(shape); ++d) {
        order.insert(order.end(), shape[d] == 1 ? 1 : 0, d);
      }
      std::ranges::for_each(runs,
                            [&](const Run& run) { std::ranges::copy(run.*side, std::back_inserter(order)); });
      return order;
    };
    // Moving the data twice is no gain, unless the second move cancels against a convolution's.
    if (!keepsByteOrder(graph.input(conversion).type.shape,
                        permuted(perm, ordered(conversion.type.shape, &Run::from)))) {
      std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.to[0] == 1, run.to[0]); });
      if (node.type.rank() <= 2 || !feeders_.contains(node.id) ||
          ordered(node.type.shape, &Run::to) != toChannelsLast(node.type.rank())) {
        return {};
      }
    }
    const Integers order = ordered(node.type.shape, &Run::to);
    const Integers sourceOrder = ordered(conversion.type.shape, &Run::from);
    const NodeId source = transposed(graph, conversion.id, sourceOrder);
    const NodeId regrouped = reshaped(graph, source, permuted(node.type.shape, order));
    return noteConversion(graph, graph.emit("Transpose", {regrouped}, {{"perm", inverseOf(order)}}));
  }

 private:
  // Whether an operand of the node's own rank exists with channels last.
  bool follows(const Rewriter& graph, const Node& node) const {
    return std::ranges::any_of(dataInputs(node), [&](NodeId id) {
      return exits_.contains(id) && graph.node(id).type.rank() == node.type.rank();
    });
  }

  NodeId enter(Rewriter& graph, NodeId id, int rank) {
    const auto earlier = entries_.find(id);
    if (earlier != entries_.end() && graph.contains(earlier->second) &&
        graph.node(earlier->second).type.rank() == rank) {
      return earlier->second;
    }
    Shape shape = graph.node(id).type.shape;
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return entries_[id] = transposed(graph, reshaped(graph, id, shape), toChannelsLast(rank));
  }

  NodeId leave(Rewriter& graph, NodeId id) {
    return noteConversion(
        graph, graph.emit("Transpose", {id}, {{"perm", toChannelsFirst(graph.node(id).type.rank())}}));
  }

  NodeId noteConversion(const Rewriter& graph, NodeId id) {
    const Node& node = graph.node(id);
    conversions_.insert(id);
    if (node.type.rank() > 2 && integersOf(node.attributes, "perm") == toChannelsFirst(node.type.rank())) {
      exits_.insert(id);
    }
    return id;
  }

  PassContext& context_;
  std::unordered_map<NodeId, NodeId> entries_;  // A tensor with channels first, and the same with them last.
  std::unordered_set<NodeId> feeders_;
  std::unordered_set<NodeId> transposed_;   // What the model's own Transposes read.
  std::unordered_set<NodeId> conversions_;  // The Transposes that these rules move down the graph.
  std::unordered_set<NodeId> exits_;        // Those of them that go from channels last to first.
};

}  // namespace

PassResult transformLayout(const Graph& graph, PassContext& context) {
  LayoutRules layout(graph, context);
  return applyRules(graph,
                    {
                        {"channels-last", std::bind_front(&LayoutRules::window, &layout)},
                        {"through-element-wise", std::bind_front(&LayoutRules::elementWise, &layout)},
                        {"through-concat", std::bind_front(&LayoutRules::concat, &layout)},
                        {"through-movement", std::bind_front(&LayoutRules::perDimension, &layout)},
                        {"through-reduction", std::bind_front(&LayoutRules::reduction, &layout)},
                        {"through-normalization", std::bind_front(&LayoutRules::layerNormalization, &layout)},
                        {"through-reshape", std::bind_front(&LayoutRules::reshape, &layout)},
                        {"merge-transposes", std::bind_front(&LayoutRules::transpose, &layout)},
                    });
}

}  // namespace hone
