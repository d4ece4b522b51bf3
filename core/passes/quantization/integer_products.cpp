// With a zero point z, the sum of (x - z) * w is that of x * w less z times the sum of the weights.

#include <algorithm>
#include <ranges>

#include "expr/dimensions.h"
#include "passes/quantization/passes.h"
#include "passes/quantization/terms.h"
#include "passes/rearrange.h"

namespace hone {
namespace {

constexpr int kSevenBitLimit = 64;

// An 8-bit tensor with what makes numbers of it. A null scale is 1, and a null zero point is 0.
struct Factor {
  const Node* integers = nullptr;
  const Node* scale = nullptr;
  const Node* zero = nullptr;
};

// As DequantizeLinear gives it, or as the importer spells the operands of ConvInteger and its like.
std::optional<Factor> factorOf(const Rewriter& graph, const Node& node) {
  Factor factor;
  if (node.op == kDequantizeOp && node.type.dtype == DType::Float32) {
    factor = {&graph.input(node), &graph.input(node, 1), &graph.input(node, 2)};
  } else if (const Node& wide = node.op == "Sub" ? graph.input(node) : node;
             wide.op == "Cast" && wide.type.dtype == DType::Int32) {
    factor = {&graph.input(wide), nullptr, node.op == "Sub" ? &graph.input(node, 1) : nullptr};
    factor.zero =
        factor.zero != nullptr && factor.zero->op == "Cast" ? &graph.input(*factor.zero) : factor.zero;
  }
  if (factor.integers == nullptr || !isEightBit(factor.integers->type.dtype) ||
      factor.integers->type.shape != node.type.shape) {
    return std::nullopt;
  }
  const DType type = factor.integers->type.dtype;
  const auto fits = [&](int64_t i) {
    const int64_t value = factor.zero->value().at(i).integer;
    return lowestOf(type).integer <= value && value <= highestOf(type).integer;
  };
  const bool isOfType =
      factor.zero == nullptr || factor.zero->type.dtype == type ||
      (factor.zero->op == kConstantOp &&
       std::ranges::all_of(std::views::iota(int64_t{0}, factor.zero->type.elementCount()), fits));
  return isOfType ? std::optional(factor) : std::nullopt;
}

bool isOneValue(const Node* node) { return node == nullptr || countOf(node->type.shape) == 1; }

// A weights' scale or zero point for each output channel; nothing if it varies in any other way.
std::optional<std::vector<double>> byChannel(const Node* node, const TensorType& weights, size_t dimension,
                                             double absent) {
  const int64_t channels = fixedExtent(weights.shape[dimension]);
  std::vector<double> values(channels, absent);
  if (node == nullptr) {
    return values;
  }
  const int64_t own = static_cast<int64_t>(dimension) + node->type.rank() - weights.rank();
  if (node->op != kConstantOp || (!isOneValue(node) && (own < 0 || node->type.shape[own] != channels ||
                                                        node->type.elementCount() != channels))) {
    return std::nullopt;
  }
  for (int64_t channel = 0; channel < channels; ++channel) {
    values[channel] = node->value().realAt(isOneValue(node) ? 0 : channel);
  }
  return values;
}

// Less their zero points, in the narrowest type that holds them.
struct CentredWeights {
  CentredWeights(const Tensor& given, const ChannelIndex& channels, const std::vector<double>& zeros)
      : values({DType::Int16, given.type().shape}), sums(channels.count()) {
    const std::span<int16_t> wide = values.values<int16_t>();
    const std::span<const uint8_t> bytes = given.values<uint8_t>();
    const bool hasSign = isSigned(given.type().dtype);
    int lowest = 0;
    int highest = 0;
    channels.forEach([&](int64_t i, int64_t channel) {
      wide[i] = static_cast<int16_t>((hasSign ? static_cast<int8_t>(bytes[i]) : bytes[i]) -
                                     static_cast<int>(zeros[channel]));
      lowest = std::min<int>(lowest, wide[i]);
      highest = std::max<int>(highest, wide[i]);
      sums[channel] += wide[i];
    });
    largest = std::max(-lowest, highest);
    if (lowest >= INT8_MIN && highest <= INT8_MAX) {
      const Tensor narrow({DType::Int8, given.type().shape});
      std::ranges::transform(wide, narrow.values<int8_t>().begin(),
                             [](int16_t value) { return static_cast<int8_t>(value); });
      values = narrow;
    }
  }

  Tensor values;
  std::vector<double> sums;  // By channel.
  int largest = 0;           // In magnitude.
};

class IntegerLayer {
 public:
  IntegerLayer(Rewriter& graph, const Node& layer)
      : graph_(graph),
        layer_(layer),
        isConv_(layer.op == "Conv"),
        trailing_(isConv_ ? layer.type.rank() - 2 : 0) {}

  Replacement replace() {
    const Node* source = &graph_.input(layer_);
    for (; source->op == kReshapeOp || source->op == "Transpose"; source = &graph_.input(*source)) {
      movements_.insert(movements_.begin(), source);
    }
    const std::optional<Factor> data = factorOf(graph_, *source);
    const std::optional<Factor> weights = factorOf(graph_, graph_.input(layer_, 1));
    if (!data || !weights || weights->integers->op != kConstantOp ||
        !isSupported(*data, weights->integers->type)) {
      return {};
    }
    const TensorType& type = weights->integers->type;
    const size_t dimension = filterDimension(layer_);
    const auto scales = byChannel(weights->scale, type, dimension, 1);
    const auto zeros = byChannel(weights->zero, type, dimension, 0);
    if (!scales || !zeros) {
      return {};
    }
    const CentredWeights centred(weights->integers->value(), ChannelIndex(type, dimension), *zeros);
    const int64_t terms = type.elementCount() / std::ssize(*zeros);
    if (data->scale != nullptr && terms * UINT8_MAX * centred.largest > INT32_MAX) {
      return {};
    }
    const NodeId sums = emitSums(*data, centred);
    return data->scale == nullptr ? sums : emitScaled(sums, *data->scale, *scales);
  }

 private:
  bool isSupported(const Factor& data, const TensorType& weights) const {
    const bool isByRow = layer_.op == "MatMul" && movements_.empty() && data.scale == nullptr &&
                         data.zero != nullptr && data.integers->type.rank() > 1 &&
                         data.zero->type.rank() > 0 && data.zero->type.shape.back() == 1;
    const bool isPlainGemm =
        layer_.op == "Gemm" && data.scale != nullptr && integerOf(layer_.attributes, "transA") == 0;
    return (isConv_ || (weights.rank() == 2 && (layer_.op == "MatMul" || isPlainGemm))) &&
           weights.elementCount() > 0 && !hasNoElements(layer_.type.shape) && isOneValue(data.scale) &&
           (isOneValue(data.zero) || isByRow) && (data.scale != nullptr || layer_.inputs.size() == 2);
  }

  NodeId emitCast(NodeId id, DType type) {
    return graph_.node(id).type.dtype == type
               ? id
               : emitFolded(graph_, "Cast", {id}, {{"to", std::string(nameOf(type))}});
  }

  NodeId emitSums(const Factor& data, const CentredWeights& weights) {
    const DType type = data.integers->type.dtype;
    NodeId zero = emitUnsigned(
        graph_, data.zero == nullptr ? emitScalar(graph_, type, 0) : emitCast(data.zero->id, type));
    zero = isOneValue(data.zero) ? reshaped(graph_, zero, {}) : zero;
    NodeId integers = emitUnsigned(graph_, data.integers->id);
    for (const Node* movement : movements_) {
      integers = graph_.emit(movement->op, {integers}, movement->attributes);
    }
    Node product{.op = "IntegerMatMul",
                 .name = layer_.name,
                 .inputs = {integers, graph_.emitConstant(weights.values)},
                 .attributes = {{"transposed", int64_t{filterDimension(layer_) == 0 ? 1 : 0}}},
                 .type = {DType::Int32, layer_.type.shape}};
    if (isConv_) {
      product.op = "IntegerConv";
      product.inputs.push_back(zero);
      product.attributes = layer_.attributes;
    }
    if (weights.largest <= kSevenBitLimit) {
      product.attributes["weight_limit"] = int64_t{kSevenBitLimit};
    }
    const NodeId sums = graph_.emit(std::move(product));
    if (const Node& given = graph_.node(zero);
        given.op == kConstantOp && isOneValue(&given) && given.value().realAt(0) == 0) {
      return sums;
    }
    const NodeId wide = emitCast(zero, DType::Int32);
    return graph_.emit(
        "Sub", {sums, emitFolded(graph_, "Mul",
                                 {wide, emitPerChannel(graph_, DType::Int32, weights.sums, trailing_)})});
  }

  NodeId emitScaled(NodeId sums, const Node& dataScale, std::vector<double> scales) {
    const auto factorNamed = [&](const char* name) {
      return layer_.op == "Gemm" ? realOf(layer_.attributes, name) : 1;
    };
    std::ranges::for_each(scales, [&](double& scale) { scale *= factorNamed("alpha"); });
    const NodeId perChannel = emitPerChannel(graph_, DType::Float32, scales, trailing_);
    const NodeId scaled = graph_.emit(
        "Rescale", {sums, emitFolded(graph_, "Mul", {perChannel, reshaped(graph_, dataScale.id, {})})});
    if (layer_.inputs.size() < 3 || factorNamed("beta") == 0) {
      return scaled;
    }
    NodeId bias = layer_.inputs[2];
    if (isConv_) {
      bias = reshaped(graph_, bias, graph_.node(perChannel).type.shape);
    } else if (factorNamed("beta") != 1) {
      bias = emitFolded(graph_, "Mul", {bias, emitScalar(graph_, DType::Float32, factorNamed("beta"))});
    }
    return graph_.emit("Add", {scaled, bias});
  }

  Rewriter& graph_;
  const Node& layer_;
  bool isConv_;
  int trailing_;                        // The result's dimensions after its channels.
  std::vector<const Node*> movements_;  // Between the data's widening and the layer, in order.
};

Replacement integerProduct(Rewriter& graph, const Node& node) {
  return hasTrait(node, Trait::Layer) ? IntegerLayer(graph, node).replace() : Replacement();
}

}  // namespace

PassResult makeIntegerProducts(const Graph& graph) {
  return applyRules(graph, {{"integer-product", integerProduct}});
}

}  // namespace hone
