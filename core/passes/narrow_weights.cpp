// A product of a few rows waits on its weights. If 16 bits hold each of them exactly, as they do in a model
// that was trained or saved so, it reads half the bytes and gives the same results.

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "expr/symbol.h"
#include "graph/storage.h"
#include "kernel/conversion.h"
#include "ops/half_precision.h"
#include "ops/operator.h"
#include "passes/rewriter.h"

namespace hone {
namespace {

// Smaller weights stay in a cache anyway.
constexpr int64_t kLeastBytes = 256 << 10;

constexpr uint32_t kBeyondBFloat16 = 0xffff;
constexpr uint32_t kBeyondFloat16 = 0x1fff;
constexpr uint32_t kMagnitude = 0x7fffffff;
constexpr float kLargestHalf = 65504;
constexpr float kSmallestNormalHalf = 0x1p-14F;
constexpr float kHalfStepsInOne = 0x1p24F;

// Its bits as a float16, unless that would round it or it is not finite.
std::optional<uint16_t> float16Of(uint32_t bits) {
  const auto magnitude = std::bit_cast<float>(bits & kMagnitude);
  const uint32_t sign = (bits & ~kMagnitude) >> 16;
  if (magnitude < kSmallestNormalHalf) {
    const auto steps = static_cast<uint32_t>(magnitude * kHalfStepsInOne);
    return static_cast<float>(steps) == magnitude * kHalfStepsInOne ? std::optional<uint16_t>(sign | steps)
                                                                    : std::nullopt;
  }
  const uint32_t rebiased = ((bits & kMagnitude) >> 13) - ((127 - 15) << 10);
  return magnitude <= kLargestHalf && (bits & kBeyondFloat16) == 0 ? std::optional<uint16_t>(sign | rebiased)
                                                                   : std::nullopt;
}

std::optional<uint16_t> bfloat16Of(uint32_t bits) {
  return (bits & kBeyondBFloat16) == 0 ? std::optional<uint16_t>(bits >> 16) : std::nullopt;
}

// Null unless every element keeps its value.
template <std::optional<uint16_t> (*kNarrow)(uint32_t)>
Tensor exactlyAs(DType type, const Tensor& weights) {
  const auto values = weights.values<uint32_t>();
  if (!std::ranges::all_of(values, [](uint32_t bits) { return kNarrow(bits).has_value(); })) {
    return {};
  }
  Tensor narrow({type, weights.type().shape});
  std::ranges::transform(values, narrow.values<uint16_t>().begin(),
                         [](uint32_t bits) { return kNarrow(bits).value_or(0); });
  return narrow;
}

// A model that appends to an input along an open axis keeps a cache, and so is mostly run a row at a time.
bool runsStepByStep(const Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [&](const NodePtr& node) {
    return node->op == kConcatOp && graph.node(node->inputs[0]).op == kInputOp &&
           hasSymbols(node->type.shape[integerOf(node->attributes, "axis")]);
  });
}

// How many multiplications each element of an operand takes part in.
double rowsFor(const Rewriter& graph, const Node& product, size_t side, bool takesOpenAsOne) {
  const auto count = [&](const Node& node) {
    Shape shape = node.type.shape;
    std::erase_if(shape, [&](const Expr& extent) { return takesOpenAsOne && hasSymbols(extent); });
    return static_cast<double>(typicalCount(shape));
  };
  return std::sqrt(count(graph.input(product, 1 - side)) * count(product) /
                   count(graph.input(product, side)));
}

Replacement narrow(bool isStepwise, Rewriter& graph, const Node& node) {
  for (size_t side = 0; side < 2 && hasTrait(node, Trait::MatrixProduct); ++side) {
    const Node& weights = graph.input(node, side);
    if (weights.op != kConstantOp || weights.type.dtype != DType::Float32 ||
        weights.type.byteCount() < kLeastBytes ||
        rowsFor(graph, node, side, isStepwise) > kRowsThatWaitOnWeights) {
      continue;
    }
    Tensor stored = exactlyAs<float16Of>(DType::Float16, weights.value());
    stored = stored ? stored : exactlyAs<bfloat16Of>(DType::BFloat16, weights.value());
    if (stored) {
      std::vector<NodeId> inputs = node.inputs;
      inputs[side] = graph.emit("Cast", {graph.emitConstant(stored)}, implicitCastTo(DType::Float32));
      return graph.emit(node.op, inputs, node.attributes);
    }
  }
  return {};
}

}  // namespace

PassResult narrowWeights(const Graph& graph) {
  return applyRules(graph, {{"narrow-weights", std::bind_front(narrow, runsStepByStep(graph))}});
}

}  // namespace hone
