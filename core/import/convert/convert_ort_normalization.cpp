// ONNX Runtime's normalisations that have taken in the sums or the lookups before them.

#include "import/convert/convert_indexing.h"
#include "import/convert/convert_normalization.h"
#include "import/convert/convert_quantization.h"
#include "import/convert/emit_arithmetic.h"

namespace hone::onnx_import {
namespace {

double layerEpsilonOf(NodeImport& in) { return in.real("epsilon", 1e-12F); }

// The input, the skip and then `parameters` operands of the normalisation come before the bias. That is added
// first, as it was to the product that the model had there.
Results emitSkipNormalization(NodeImport& in, std::string_view op, size_t parameters) {
  constexpr size_t kSumOutput = 3;
  const NodeId sum = in.emit("Add", {emitPlusInput(in, in.input(0), 2 + parameters), in.input(1)}, {});
  std::vector<NodeId> operands{sum, in.input(2)};
  if (parameters == 2 && in.hasInput(3)) {
    operands.push_back(in.input(3));
  }
  Results results =
      emitNormalization(in, op, operands, normalizeAxis(-1, in.typeOf(sum).rank()), layerEpsilonOf(in));
  for (NodeId& statistic : std::span(results).subspan(1)) {
    statistic = emitCast(in, statistic, DType::Float32);
  }
  results.resize(kSumOutput + 1, sum);
  return results;
}

class EmbeddingImport {
 public:
  enum Input : uint8_t {
    kTokens,
    kSegments,
    kTokenTable,
    kPositionTable,
    kSegmentTable,
    kGamma,
    kBeta,
    kMask,
    kPositions
  };
  // The quantised form has no positions. In their place are a scale for each of its weights, and then their
  // zero points.
  static constexpr size_t kWeights = kMask - kTokenTable;
  static constexpr size_t kQuantizedInputs = kPositions + 2 * kWeights;

  EmbeddingImport(NodeImport& in, bool isQuantized) : in_(in), isQuantized_(isQuantized) {}

  Results convert() {
    in_.ignore({"mask_index_type"});  // It only says whether the second output is there.
    const Shape shape = in_.typeOf(inputOfRank(in_, kTokens, 2, "input_ids")).shape;
    NodeId sum = in_.emit("Add", {lookUp(kTokenTable, kTokens, "token"), positionRows(shape[1])}, {});
    if (in_.hasInput(kSegments)) {
      sum = in_.emit("Add", {sum, lookUp(kSegmentTable, kSegments, "segment")}, {});
    }
    sum = in_.requireShape(sum, {shape[0], shape[1], in_.type(kTokenTable).shape[1]}, "sum of embeddings");
    const NodeId result = in_.emit(
        "LayerNormalization", {sum, asFloats(kGamma, in_.input(kGamma)), asFloats(kBeta, in_.input(kBeta))},
        {{"axis", int64_t{2}}, {"epsilon", layerEpsilonOf(in_)}});
    return {result, lengths(shape), sum};
  }

 private:
  NodeId asFloats(Input weight, NodeId values) {
    const size_t scale = kPositions + (weight - kTokenTable);
    return isQuantized_ ? emitDequantized(in_, values, {weight, scale, scale + kWeights}) : values;
  }

  NodeId lookUp(Input table, Input indices, std::string_view role) {
    return asFloats(
        table, emitRows(in_, inputOfRank(in_, table, 2, "table"), indexInput(in_, indices, "ids"), role));
  }

  NodeId positionRows(const Expr& count) {
    if (!isQuantized_ && in_.hasInput(kPositions)) {
      return lookUp(kPositionTable, kPositions, "position");
    }
    const NodeId table = inputOfRank(in_, kPositionTable, 2, "table");
    in_.requireThat(lessEqual(count, in_.typeOf(table).shape[0]),
                    "it has more tokens than its table has positions");
    return asFloats(kPositionTable, in_.emitSlice(table, 0, 0, count));
  }

  // The number of ones in each row of the mask.
  NodeId lengths(const Shape& shape) {
    if (!in_.hasInput(kMask)) {
      return in_.emitFill({shape[0]}, DType::Int32, int64_t{0});
    }
    const NodeId mask = in_.requireShape(in_.input(kMask), shape, "mask");
    const NodeId isOne = in_.emit("Equal", {mask, emitScalar(in_, in_.type(kMask).dtype, 1)}, {});
    return emitReduction(in_, "ReduceSum", emitCast(in_, isOne, DType::Int32), {1}, false);
  }

  NodeImport& in_;
  bool isQuantized_;
};

NodeId emitGroupNorm(NodeImport& in, NodeId images, bool hasChannelsLast) {
  const NodeId x = hasChannelsLast ? emitTranspose(in, images, {0, 3, 1, 2}) : images;
  NodeId result = in.emit("GroupNormalization", {x, inputLikeFirst(in, 1), inputLikeFirst(in, 2)},
                          {{"num_groups", required(in.find<int64_t>("groups"), "groups")},
                           {"epsilon", in.real("epsilon", 1e-5F)},
                           {"channels_last", 0},
                           {"per_group", 0}});
  if (in.integer("activation", 0) != 0) {
    result = in.emit("Swish", {result}, {{"alpha", 1.0}});
  }
  return hasChannelsLast ? emitTranspose(in, result, {0, 2, 3, 1}) : result;
}

Results convertGroupNorm(NodeImport& in) {
  return {emitGroupNorm(in, inputOfRank(in, 0, 4, "input"), in.integer("channels_last", 1) != 0)};
}

// The skip is an image, or has a value for each sample and channel.
Results convertSkipGroupNorm(NodeImport& in) {
  require(in.integer("channels_last", 1) != 0, "it needs its channels last");
  Shape shape = in.type(3).shape;
  if (shape.size() == 2) {
    shape.insert(shape.begin() + 1, 2, 1);
  }
  const NodeId biased = emitPlusInput(in, inputOfRank(in, 0, 4, "input"), 4);
  const NodeId sum = in.requireShape(in.emit("Add", {biased, in.emitReshape(in.input(3), shape)}, {}),
                                     in.type().shape, "sum");
  return {emitGroupNorm(in, sum, true), sum};
}

}  // namespace

std::vector<Converter> ortNormalizationConverters() {
  return {
      {"com.microsoft.SkipLayerNormalization", 5,
       [](NodeImport& in) { return emitSkipNormalization(in, "LayerNormalization", 2); }},
      {"com.microsoft.SkipSimplifiedLayerNormalization", 4,
       [](NodeImport& in) { return emitSkipNormalization(in, "RMSNormalization", 1); }},
      {"com.microsoft.EmbedLayerNormalization", EmbeddingImport::kPositions + 1,
       [](NodeImport& in) { return EmbeddingImport(in, false).convert(); }},
      {"com.microsoft.QEmbedLayerNormalization", EmbeddingImport::kQuantizedInputs,
       [](NodeImport& in) { return EmbeddingImport(in, true).convert(); }},
      {"com.microsoft.GroupNorm", 3, convertGroupNorm},
      {"com.microsoft.SkipGroupNorm", 5, convertSkipGroupNorm},
  };
}

}  // namespace hone::onnx_import
