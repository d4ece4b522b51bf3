#include <algorithm>
#include <cmath>

#include "ops/operator.h"
#include "passes/quantization/passes.h"
#include "passes/quantization/terms.h"

namespace hone {
namespace {

constexpr int kMostMovements = 8;  // That a rounding is moved ahead of, one after another.

// Whether rounding the node's operands gives the same as rounding its result.
bool picksElements(const Node& node) {
  return hasTrait(node, Trait::PicksElements) &&
         (!node.attributes.contains("mode") || textOf(node.attributes, "mode") == "nearest");
}

// Whether it is a QuantizeLinear or DequantizeLinear of 8 bits, with one constant, positive scale.
bool hasPlainSteps(const Rewriter& graph, const Node& node) {
  const auto isConstant = [](const Node& operand) {
    return operand.op == kConstantOp && operand.type.rank() == 0;
  };
  return (node.op == kQuantizeOp || node.op == kDequantizeOp) && isConstant(graph.input(node, 1)) &&
         isConstant(graph.input(node, 2)) && isEightBit(graph.input(node, 2).type.dtype) &&
         graph.input(node, 1).type.dtype == DType::Float32 &&
         std::isnormal(graph.input(node, 1).value().realAt(0)) && graph.input(node, 1).value().realAt(0) > 0;
}

// Products take u8, so i8 tensors become those, and the flips between the two cancel.
Replacement widenUnsigned(Rewriter& graph, const Node& node) {
  if (node.op != kDequantizeOp || graph.input(node).op != "FlipSign" ||
      graph.input(node).type.dtype != DType::Int8) {
    return {};
  }
  return graph.emit(
      node.op, {emitUnsigned(graph, node.inputs[0]), node.inputs[1], emitUnsigned(graph, node.inputs[2])});
}

Replacement cancelFlips(Rewriter& graph, const Node& node) {
  return node.op == "FlipSign" && graph.input(node).op == node.op ? Replacement(graph.input(node).inputs[0])
                                                                  : Replacement();
}

Replacement moveBeforeFlip(Rewriter& graph, const Node& node) {
  const auto isFlip = [&](NodeId id) { return graph.node(id).op == "FlipSign"; };
  if (!picksElements(node) || node.type.dtype != DType::Int8 || !std::ranges::all_of(node.inputs, isFlip)) {
    return {};
  }
  std::vector<NodeId> inputs = node.inputs;
  std::ranges::for_each(inputs, [&](NodeId& input) { input = emitUnsigned(graph, input); });
  return graph.emit("FlipSign", {graph.emit(node.op, inputs, node.attributes)});
}

class EarlyRounding {
 public:
  EarlyRounding(Rewriter& graph, const Node& rounding, const std::unordered_set<NodeId>& tails)
      : graph_(graph), rounding_(rounding), tails_(tails) {}

  Replacement replace() {
    const Node& input = graph_.input(rounding_);
    if (rounding_.type.dtype == DType::UInt8 && !isUndone(input) && !isWorthPassing(input, kMostMovements)) {
      return {};
    }
    zero_ = emitUnsigned(graph_, rounding_.inputs[2]);
    const NodeId rounded = emitRounded(input, kMostMovements);
    return rounding_.type.dtype == DType::UInt8 ? rounded : graph_.emit("FlipSign", {rounded});
  }

 private:
  // Whether the rounding gives back the u8 that the node widens.
  bool isUndone(const Node& node) const {
    const auto valueOf = [&](const Node& user, size_t position) {
      return graph_.input(user, position).value().realAt(0);
    };
    return node.op == kDequantizeOp && hasPlainSteps(graph_, node) &&
           graph_.input(node).type.dtype == DType::UInt8 && valueOf(node, 1) == valueOf(rounding_, 1) &&
           valueOf(node, 2) == valueOf(rounding_, 2) + (isSigned(rounding_.type.dtype) ? 128 : 0);
  }

  bool isWorthPassing(const Node& node, int movementsLeft) const {
    return movementsLeft > 0 && picksElements(node) && graph_.useCount(node.id) == 1 &&
           std::ranges::any_of(node.inputs, [&](NodeId id) {
             const Node& input = graph_.node(id);
             const bool isCheap = node.op != "Slice" && (input.op == kDequantizeOp || tails_.contains(id));
             return isCheap || isUndone(input) || isWorthPassing(input, movementsLeft - 1);
           });
  }

  NodeId emitRounded(const Node& node, int movementsLeft) {
    if (isUndone(node)) {
      return node.inputs[0];
    }
    if (!isWorthPassing(node, movementsLeft)) {
      return graph_.emit(kQuantizeOp, {node.id, rounding_.inputs[1], zero_});
    }
    std::vector<NodeId> inputs = node.inputs;
    std::ranges::for_each(inputs,
                          [&](NodeId& input) { input = emitRounded(graph_.node(input), movementsLeft - 1); });
    return graph_.emit(node.op, inputs, node.attributes);
  }

  Rewriter& graph_;
  const Node& rounding_;
  const std::unordered_set<NodeId>& tails_;
  NodeId zero_ = 0;
};

}  // namespace

PassResult keepInt8(const Graph& graph) {
  const std::unordered_set<NodeId> tails = integerTails(graph);
  if (tails.empty()) {
    return {graph};
  }
  const auto roundEarly = [&](Rewriter& rewriter, const Node& node) {
    const bool applies = node.op == kQuantizeOp && hasPlainSteps(rewriter, node) &&
                         rewriter.input(node).type.dtype == DType::Float32;
    return applies ? EarlyRounding(rewriter, node, tails).replace() : Replacement();
  };
  return applyRules(graph, {{"round-early", roundEarly},
                            {"widen-unsigned", widenUnsigned},
                            {"cancel-sign-flips", cancelFlips},
                            {"move-before-sign-flip", moveBeforeFlip}});
}

}  // namespace hone
