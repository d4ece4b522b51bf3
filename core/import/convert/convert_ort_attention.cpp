// ONNX Runtime's attentions become plain operators, which are then fused as any exporter's spelling is. Where
// its documentation is silent, they do what its code for the CPU does.

#include <array>
#include <cmath>
#include <limits>

#include "import/convert/convert_indexing.h"
#include "import/convert/convert_quantization.h"
#include "import/convert/emit_arithmetic.h"
#include "import/convert/emit_heads.h"
#include "ops/indexing.h"

namespace hone::onnx_import {
namespace {

using Operands = std::array<NodeId, 3>;  // The queries, the keys and the values, with their heads apart.
using Pair = std::array<NodeId, 2>;      // Keys and values.

int64_t headsOf(NodeImport& in) { return required(in.find<int64_t>("num_heads"), "num_heads"); }

std::optional<NodeId> optionalInput(NodeImport& in, size_t position) {
  return in.hasInput(position) ? std::optional(in.input(position)) : std::nullopt;
}

// What the forms of attention share, once their operands are apart.
class Attention {
 public:
  Attention(NodeImport& in, const Operands& operands, const std::optional<Pair>& past)
      : in_(in), queries_(operands[0]), type_(in.typeOf(queries_)), present_{operands[1], operands[2]} {
    const Expr tokens = in.typeOf(present_[0]).shape[kTokens];
    for (size_t i = 0; i < present_.size(); ++i) {
      const Expr depth = in.typeOf(present_[i]).shape[kDepth];
      present_[i] = in.requireShape(present_[i], {batch(), type_.shape[kHeads], tokens, depth},
                                    i == 0 ? "key" : "value");
      if (past) {
        present_[i] = in.emit("Concat", {(*past)[i], present_[i]}, {{"axis", int64_t{kTokens}}});
      }
    }
    keyCount_ = in.typeOf(present_[0]).shape[kTokens];
    pastCount_ = canonical(keyCount_ - tokens);
  }

  // The result, the keys and the values with their past, and the operand of the softmax.
  Results emit(std::optional<NodeId> mask, std::optional<NodeId> bias) {
    const NodeId scaled = apply("Mul", {queries_, number(scale())});
    NodeId scores = apply("MatMul", {scaled, emitTranspose(in_, present_[0], {0, 1, 3, 2})});
    if (bias) {
      scores = plusBias(scores, *bias);
    }
    const double hidden = in_.real("mask_filter_value", -10000);
    if (mask) {
      scores = apply("Add", {scores, apply("Where", {isKept(*mask), number(0), number(hidden)})});
    }
    if (in_.integer("unidirectional", 0) == 1) {
      scores = apply("Where", {isEarlier(), scores, number(std::numeric_limits<float>::lowest())});
    }
    const NodeId weights = in_.emit("Softmax", {scores}, {{"axes", Integers{kDepth}}});
    return {emitJoinedHeads(in_, apply("MatMul", {weights, present_[1]})), present_[0], present_[1], scores};
  }

 private:
  NodeId apply(std::string_view op, std::vector<NodeId> inputs) {
    return in_.emit(op, std::move(inputs), {});
  }
  NodeId number(double value) { return emitScalar(in_, type_.dtype, value); }
  const Expr& batch() const { return type_.shape[kBatch]; }
  const Expr& queryCount() const { return type_.shape[kTokens]; }

  double scale() {
    const double given = in_.real("scale", 0);
    return given != 0 ? given : 1 / std::sqrt(constantExtent(type_.shape[kDepth], "the size of a head"));
  }

  // Samples and heads may share a bias.
  NodeId plusBias(NodeId scores, NodeId bias) {
    const Shape shape = joined(part(in_.typeOf(bias).shape, 0, kTokens), {queryCount(), keyCount_});
    const NodeId sum = apply("Add", {scores, in_.requireShape(bias, shape, "attention_bias")});
    return in_.requireShape(sum, in_.typeOf(scores).shape, "sum of scores and attention_bias");
  }

  // The mask has a number for each key, or for each query and key, or is a list of bounds.
  NodeId isKept(NodeId mask) {
    const TensorType type = in_.typeOf(mask);
    require(isSigned(type.dtype) && type.rank() >= 1 && type.rank() <= 3,
            "its mask must be integers of 1 to 3 dimensions, not {}", toText(type));
    if (type.rank() == 1) {
      return isWithinBounds(emitCast(in_, mask, DType::Int64));
    }
    const Expr rows = type.rank() == 3 ? queryCount() : Expr(1);
    mask = in_.requireShape(
        mask, type.rank() == 3 ? Shape{batch(), rows, keyCount_} : Shape{batch(), keyCount_}, "mask");
    return apply("Greater",
                 {in_.emitReshape(mask, {batch(), 1, rows, keyCount_}), emitScalar(in_, type.dtype, 0)});
  }

  // The list starts with each sample's end. Their starts may follow, or else offsets that only a GPU needs.
  NodeId isWithinBounds(NodeId list) {
    const Expr length = in_.typeOf(list).shape[0];
    const Expr hasStarts = canonical(equal(length, batch() * 2));
    const NodeId keys = emitPositions(in_, keyCount_);
    const auto boundsFrom = [&](const Expr& first) {
      return emitWithTrailingOnes(in_, in_.emitSlice(list, 0, first, batch()), kRank - 1);
    };
    if (length == batch()) {
      return apply("Less", {keys, boundsFrom(0)});
    }
    in_.requireThat(either(either(equal(length, batch()), hasStarts), equal(length, batch() * 3 + 2)),
                    "the length of its mask must be the batch, twice that, or three times that plus 2");
    const NodeId isBeforeEnd = apply("Less", {keys, boundsFrom(0)});
    const NodeId starts =
        apply("Where", {in_.emitScalar(hasStarts), boundsFrom(max(length - batch(), 0)), in_.emitScalar(0)});
    return apply("And", {isBeforeEnd, apply("LessOrEqual", {starts, keys})});
  }

  // The first query is level with the first new key. The last sees them all, even if there are more of those.
  NodeId isEarlier() {
    const NodeId rows = emitWithTrailingOnes(in_, emitPositions(in_, queryCount()), 1);
    NodeId reach = apply("Add", {rows, in_.emitScalar(pastCount_)});
    if (canonical(pastCount_ + queryCount()) != keyCount_) {
      const NodeId isLast = apply("Equal", {rows, in_.emitScalar(canonical(queryCount() - 1))});
      reach = apply("Where", {isLast, in_.emitScalar(keyCount_), reach});
    }
    return apply("LessOrEqual", {emitPositions(in_, keyCount_), reach});
  }

  NodeImport& in_;
  NodeId queries_;
  TensorType type_;  // Of the queries.
  Pair present_;
  Expr keyCount_;
  Expr pastCount_;
};

void refuseSharedBuffer(bool isShared) {
  require(!isShared,
          "a past that shares its buffer with the present is not supported. Export the model without "
          "past_present_share_buffer");
}

// `projected` has the queries, keys and values side by side.
Operands splitProjection(NodeImport& in, NodeId projected) {
  const int64_t width = constantExtent(in.typeOf(projected).shape[2], "the width of its weights");
  const Integers widths = in.find<Integers>("qkv_hidden_sizes").value_or(Integers(3, width / 3));
  requireRange(widths, 1, "qkv_hidden_sizes");
  require(widths.size() == 3 && widths[0] + widths[1] + widths[2] == width,
          "the {} columns of its weights do not divide into queries, keys and values", width);
  Operands operands{};
  for (int64_t start = 0, i = 0; i < std::ssize(widths); start += widths[i++]) {
    operands.at(i) =
        emitSplitHeads(in, in.emitSlice(projected, 2, start, widths[i]), headsOf(in), "num_heads");
  }
  return operands;
}

// The keys and the values of its past, and of its present, are stacked along a first axis.
Results emitSelfAttention(NodeImport& in, NodeId projected, size_t pastPosition, std::optional<NodeId> mask,
                          std::optional<NodeId> bias) {
  refuseSharedBuffer(in.integer("past_present_share_buffer", 0) != 0);
  require(in.integer("do_rotary", 0) == 0,
          "do_rotary is not supported. Fuse the model with MultiHeadAttention and RotaryEmbedding");
  in.ignore({"rotary_embedding_dim"});
  std::optional<Pair> past;
  if (in.hasInput(pastPosition)) {
    const Shape shape = part(in.typeOf(inputOfRank(in, pastPosition, kRank + 1, "past")).shape, 1);
    const NodeId both = in.requireShape(in.input(pastPosition), joined(Shape{2}, shape), "past");
    past = {in.emitReshape(in.emitSlice(both, 0, 0, 1), shape),
            in.emitReshape(in.emitSlice(both, 0, 1, 1), shape)};
  }
  // One value for all keys changes no softmax.
  if (mask && in.typeOf(*mask).rank() == 2 && in.typeOf(*mask).shape[1] == 1) {
    mask.reset();
  }
  const Results results = Attention(in, splitProjection(in, projected), past).emit(mask, bias);
  if (!in.hasOutput(1)) {
    return {results[0]};
  }
  const auto stackable = [&](NodeId id) { return in.emitReshape(id, joined(Shape{1}, in.typeOf(id).shape)); };
  return {results[0],
          in.emit("Concat", {stackable(results[1]), stackable(results[2])}, {{"axis", int64_t{0}}})};
}

void requireProjection(NodeImport& in) {
  inputOfRank(in, 0, 3, "input");
  inputOfRank(in, 1, 2, "weights");
  if (in.hasInput(2)) {
    inputOfRank(in, 2, 1, "bias");
  }
}

Results convertAttention(NodeImport& in) {
  requireProjection(in);
  const NodeId projected = emitPlusInput(in, in.emit("MatMul", {in.input(0), in.input(1)}, {}), 2);
  const std::optional<NodeId> mask = optionalInput(in, 3);
  return emitSelfAttention(in, projected, 4, mask, optionalInput(in, 5));
}

Results convertQuantizedAttention(NodeImport& in) {
  requireProjection(in);
  const NodeId projected = emitPlusInput(in, emitScaledProduct(in, {0, 3, 6}, {1, 4, 7}), 2);
  return emitSelfAttention(in, projected, 8, optionalInput(in, 5), std::nullopt);
}

// One of the queries, keys and values in [batch, tokens, heads, which, depth], with its heads joined.
NodeId unpacked(NodeImport& in, size_t position, int64_t which, int64_t count) {
  Shape shape = in.type(position).shape;
  shape[2] = headsOf(in);
  shape[3] = count;
  const NodeId packed = in.requireShape(in.input(position), shape, "packed input");
  return in.emitReshape(in.emitSlice(packed, 3, which, 1), {shape[0], shape[1], shape[2] * shape[4]});
}

Operands separateOperands(NodeImport& in) {
  constexpr int kPackedRank = 5;
  constexpr size_t kBias = 3;
  Operands operands{};
  Expr offset = 0;
  for (int64_t i = 0; i < std::ssize(operands); ++i) {
    NodeId value = in.type(0).rank() == kPackedRank            ? unpacked(in, 0, i, 3)
                   : i > 0 && in.type(1).rank() == kPackedRank ? unpacked(in, 1, i - 1, 2)
                                                               : in.input(i);
    const TensorType type = in.typeOf(value);
    // Keys and values that an earlier step has projected have their bias already.
    if (i > 0 && type.rank() == kRank) {
      operands.at(i) = value;
      continue;
    }
    require(type.rank() == 3, "its input {} is {}, and not a batch, tokens and a width", i, toText(type));
    if (in.hasInput(kBias)) {
      const NodeId bias = inputOfRank(in, kBias, 1, "bias");
      in.requireThat(lessEqual(offset + type.shape[2], in.typeOf(bias).shape[0]), "its bias is too short");
      value = in.emit("Add", {value, in.emitSlice(bias, 0, offset, type.shape[2])}, {});
      offset = offset + type.shape[2];
    }
    operands.at(i) = emitSplitHeads(in, value, headsOf(in), "num_heads");
  }
  return operands;
}

Results convertMultiHeadAttention(NodeImport& in) {
  refuseSharedBuffer(in.hasInput(8) || in.hasInput(9));
  std::optional<Pair> past;
  if (in.hasInput(6) || in.hasInput(7)) {
    past = {inputOfRank(in, 6, kRank, "past_key"), inputOfRank(in, 7, kRank, "past_value")};
  }
  Attention attention(in, separateOperands(in), past);
  const std::optional<NodeId> mask = optionalInput(in, 4);
  return attention.emit(mask, optionalInput(in, 5));
}

// [batch or 1, tokens]. The node may give only the first of them.
NodeId rotaryPositions(NodeImport& in, const Expr& batch, const Expr& tokens) {
  const NodeId given = emitCast(in, indexInput(in, 1, "position_ids"), DType::Int64);
  if (in.typeOf(given).rank() == 2) {
    return in.requireShape(given, {batch, tokens}, "position_ids");
  }
  const NodeId first = emitCast(in, scalarInput(in, 1, "position_ids"), DType::Int64);
  return in.emitReshape(in.emit("Add", {emitPositions(in, tokens), first}, {}), {1, tokens});
}

// It turns pairs of a head's elements: neighbours if they are interleaved, and else one from each half.
Results convertRotaryEmbedding(NodeImport& in) {
  in.ignore({"scale", "is_packed_batching"});  // The tables and the positions say it all.
  const Shape shape = in.type().shape;
  require(shape.size() == 3 || shape.size() == kRank, "its input must have 3 or 4 dimensions");
  const Shape table = in.typeOf(inputOfRank(in, 2, 2, "cos_cache")).shape;
  const int64_t pairs = constantExtent(table[1], "the width of cos_cache");
  const int64_t width = constantExtent(shape.back(), "the last dimension of its input");
  const int64_t heads = in.integer("num_heads", 0);
  const int64_t depth = shape.size() == kRank ? width : heads > 0 ? width / heads : 2 * pairs;
  const int64_t turned = in.integer("rotary_embedding_dim", 0);
  require(pairs > 0 && 2 * pairs == (turned > 0 ? turned : depth) && 2 * pairs <= depth && width % depth == 0,
          "its cos_cache has {} columns, which does not fit its input {}, num_heads and rotary_embedding_dim",
          pairs, toText(in.type()));

  const bool areHeadsApart = shape.size() == kRank;
  const NodeId x =
      areHeadsApart ? in.input(0) : in.emitReshape(in.input(0), {shape[0], shape[1], width / depth, depth});
  const NodeId positions = rotaryPositions(in, shape[0], shape[areHeadsApart ? kTokens : 1]);
  const auto rowsOf = [&](NodeId cache) {
    const NodeId rows = emitRows(in, cache, positions, "position");
    Shape forAllHeads = in.typeOf(rows).shape;
    forAllHeads.insert(forAllHeads.begin() + (areHeadsApart ? kHeads : 2), 1);
    return in.emitReshape(rows, forAllHeads);
  };
  const NodeId cosine = rowsOf(in.input(2));
  const NodeId sine = rowsOf(in.requireShape(in.input(3), table, "sin_cache"));

  const bool isInterleaved = in.integer("interleaved", 0) == 1;
  const int64_t step = isInterleaved ? 2 : 1;
  const NodeId real = in.emitSlice(x, kDepth, 0, pairs, step);
  const NodeId imaginary = in.emitSlice(x, kDepth, isInterleaved ? 1 : pairs, pairs, step);
  const auto combined = [&](std::string_view op, NodeId own, NodeId other) {
    const NodeId sum =
        in.emit(op, {in.emit("Mul", {own, cosine}, {}), in.emit("Mul", {other, sine}, {})}, {});
    return emitWithTrailingOnes(in, sum, step - 1);
  };
  NodeId result = in.emit("Concat", {combined("Sub", real, imaginary), combined("Add", imaginary, real)},
                          {{"axis", kDepth + step - 1}});
  result = in.emitReshape(result, joined(part(in.typeOf(x).shape, 0, kDepth), Shape{2 * pairs}));
  if (2 * pairs < depth) {
    result = in.emit("Concat", {result, in.emitSlice(x, kDepth, 2 * pairs, depth - 2 * pairs)},
                     {{"axis", int64_t{kDepth}}});
  }
  return {in.emitReshape(result, shape)};
}

}  // namespace

std::vector<Converter> ortAttentionConverters() {
  return {
      {"com.microsoft.Attention", 7, convertAttention},
      {"com.microsoft.QAttention", 9, convertQuantizedAttention},
      {"com.microsoft.MultiHeadAttention", 10, convertMultiHeadAttention},
      {"com.microsoft.RotaryEmbedding", 4, convertRotaryEmbedding},
  };
}

}  // namespace hone::onnx_import
