// Each rule wraps a node in Transposes, to channels last and back. The one going in cancels the one that came
// out of the producer, so the way back moves down the graph until it meets a node that needs channels first.

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "ops/operator.h"
#include "passes/rearrange.h"

namespace hone {
namespace {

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

class LayoutRules {
 public:
  Replacement window(Rewriter& graph, const Node& node) {
    if (!node.attributes.contains("channels_last") || integerOf(node.attributes, "channels_last") != 0) {
      return {};
    }
    Attributes attributes = node.attributes;
    attributes["channels_last"] = 1;
    std::vector<NodeId> inputs = node.inputs;
    inputs[0] = enter(graph, inputs[0], node.type.rank());
    return leave(graph, graph.emit(node.op, inputs, attributes));
  }

  Replacement elementWise(Rewriter& graph, const Node& node) {
    if (!follows(graph, node) || operatorOf(node).fusion != Fusion::ElementWise) {
      return {};
    }
    std::vector<NodeId> inputs;
    for (NodeId id : dataInputs(node)) {
      const bool isScalar = graph.node(id).type.elementCount() == 1 && !exits_.contains(id);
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

  // Every list in these operators' attributes has one entry a dimension.
  Replacement perDimension(Rewriter& graph, const Node& node) {
    if ((node.op != "Resize" && node.op != "Pad" && node.op != "Slice" && node.op != "Tile") ||
        !follows(graph, node)) {
      return {};
    }
    Attributes attributes = node.attributes;
    for (auto& [name, value] : attributes) {
      if (auto* list = std::get_if<Integers>(&value)) {
        *list = permuted(*list, toChannelsLast(node.type.rank()));
      }
    }
    return leave(graph, graph.emit(node.op, {enter(graph, node.inputs[0], node.type.rank())}, attributes));
  }

  Replacement reduction(Rewriter& graph, const Node& node) {
    if (!node.attributes.contains("axes") || !exits_.contains(node.inputs[0])) {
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

  Replacement transpose(Rewriter& graph, const Node& node) {
    if (node.op != "Transpose" || !follows(graph, node)) {
      return {};
    }
    return transposed(graph, node.inputs[0], integersOf(node.attributes, "perm"));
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
    const NodeId exit =
        graph.emit("Transpose", {id}, {{"perm", toChannelsFirst(graph.node(id).type.rank())}});
    exits_.insert(exit);
    return exit;
  }

  std::unordered_map<NodeId, NodeId> entries_;  // A tensor with channels first, and the same with them last.
  std::unordered_set<NodeId> exits_;            // The Transposes back to channels first.
};

}  // namespace

PassResult transformLayout(const Graph& graph) {
  LayoutRules layout;
  return applyRules(graph, {
                               {"channels-last", std::bind_front(&LayoutRules::window, &layout)},
                               {"through-element-wise", std::bind_front(&LayoutRules::elementWise, &layout)},
                               {"through-concat", std::bind_front(&LayoutRules::concat, &layout)},
                               {"through-movement", std::bind_front(&LayoutRules::perDimension, &layout)},
                               {"through-reduction", std::bind_front(&LayoutRules::reduction, &layout)},
                               {"merge-transposes", std::bind_front(&LayoutRules::transpose, &layout)},
                           });
}

}  // namespace hone
