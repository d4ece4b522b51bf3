#include <algorithm>
#include <cmath>

#include "expr/dimensions.h"
#include "passes/rewriter.h"

namespace hone {
namespace {

// An offset has the rounding error of mean * factor. Past this, that is no longer small beside a result of 1.
constexpr double kLargestScaledMean = 1024;

// For each channel, the result is x * factor + offset.
struct Affine {
  std::vector<double> factors;
  std::vector<double> offsets;
  bool cancels = false;  // Only (x - mean) * factor + shift is accurate, or free of NaN.
};

bool hasConstantParameters(const Rewriter& graph, const Node& node) {
  return std::all_of(node.inputs.begin() + 1, node.inputs.end(),
                     [&](NodeId id) { return graph.node(id).op == kConstantOp; });
}

bool isFoldable(const Rewriter& graph, const Node& node) {
  return node.op == "BatchNormalization" && hasConstantParameters(graph, node) && node.type.rank() > 1 &&
         node.type.shape[1].asInteger();
}

Affine affineOf(const Rewriter& graph, const Node& norm) {
  Affine affine;
  for (int64_t c = 0; c < fixedExtent(norm.type.shape[1]); ++c) {
    const auto statistic = [&](size_t position) { return graph.input(norm, position).value().realAt(c); };
    affine.factors.push_back(statistic(1) / std::sqrt(statistic(4) + realOf(norm.attributes, "epsilon")));
    affine.offsets.push_back(statistic(2) - statistic(3) * affine.factors.back());
    affine.cancels |= !(std::abs(statistic(3) * affine.factors.back()) <= kLargestScaledMean);
  }
  return affine;
}

NodeId emitValues(Rewriter& graph, const TensorType& type, const std::vector<double>& values) {
  const Tensor tensor(type);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    writeScalar(tensor.data(), type.dtype, i, {.real = values[i]});
  }
  return graph.emitConstant(tensor);
}

// A copy, since other nodes and earlier snapshots share the weight. Each run of elements has one channel.
Tensor scaledWeight(const Tensor& weight, const std::vector<double>& factors, size_t runLength) {
  const Tensor scaled(weight.type());
  const std::span<const float> from = weight.values<float>();
  const std::span<float> to = scaled.values<float>();
  for (size_t start = 0; start < from.size(); start += runLength) {
    const double factor = factors[start / runLength % factors.size()];
    for (size_t i = start; i < start + runLength; ++i) {
      to[i] = static_cast<float>(from[i] * factor);
    }
  }
  return scaled;
}

Replacement foldIntoLayer(Rewriter& graph, const Node& norm) {
  if (!isFoldable(graph, norm) || norm.type.dtype != DType::Float32 || hasNoElements(norm.type.shape)) {
    return {};
  }
  const Node& layer = graph.input(norm);
  const bool isGemm = layer.op == "Gemm";
  if ((!isGemm && layer.op != "Conv") || graph.useCount(layer.id) > 1 ||
      !hasConstantParameters(graph, layer)) {
    return {};
  }
  const Shape perChannel{norm.type.shape[1]};
  Affine affine = affineOf(graph, norm);
  if (affine.cancels) {
    return {};
  }
  if (layer.inputs.size() > 2) {
    const Tensor& bias = graph.input(layer, 2).value();
    if (bias.type().shape != perChannel && bias.type().shape != Shape{1, perChannel[0]}) {
      return {};
    }
    const double beta = isGemm ? realOf(layer.attributes, "beta") : 1;
    for (int64_t c = 0; c < std::ssize(affine.offsets); ++c) {
      affine.offsets[c] += beta * bias.realAt(c) * affine.factors[c];
    }
  }

  Attributes attributes = layer.attributes;
  if (isGemm) {
    attributes["beta"] = 1.0;
  }
  const Tensor& weight = graph.input(layer, 1).value();
  const bool hasChannelsLast = isGemm && integerOf(attributes, "transB") == 0;
  const size_t runLength = hasChannelsLast ? 1 : weight.type().elementCount() / affine.factors.size();
  const Tensor scaled = scaledWeight(weight, affine.factors, runLength);
  if (!std::ranges::all_of(scaled.values<float>(), [](float x) { return std::isfinite(x); })) {
    return {};
  }
  return graph.emit(layer.op,
                    {layer.inputs[0], graph.emitConstant(scaled),
                     emitValues(graph, {DType::Float32, perChannel}, affine.offsets)},
                    attributes);
}

Replacement multiplyAndAdd(Rewriter& graph, const Node& norm) {
  if (!isFoldable(graph, norm)) {
    return {};
  }
  const Affine affine = affineOf(graph, norm);
  TensorType perChannel{norm.type.dtype, Shape(norm.type.rank() - 1, 1)};
  perChannel.shape[0] = norm.type.shape[1];
  const auto emitStatistic = [&](size_t position) {
    const Tensor& tensor = graph.input(norm, position).value();
    std::vector<double> values(affine.factors.size());
    for (int64_t c = 0; c < std::ssize(values); ++c) {
      values[c] = tensor.realAt(c);
    }
    return emitValues(graph, perChannel, values);
  };
  const NodeId input =
      affine.cancels ? graph.emit("Sub", {norm.inputs[0], emitStatistic(3)}) : norm.inputs[0];
  const NodeId scaled = graph.emit("Mul", {input, emitValues(graph, perChannel, affine.factors)});
  return graph.emit(
      "Add", {scaled, affine.cancels ? emitStatistic(2) : emitValues(graph, perChannel, affine.offsets)});
}

}  // namespace

PassResult foldBatchNorm(const Graph& graph) {
  return applyRules(
      graph, {{"batch-norm-into-weights", foldIntoLayer}, {"batch-norm-to-multiply-add", multiplyAndAdd}});
}

}  // namespace hone
