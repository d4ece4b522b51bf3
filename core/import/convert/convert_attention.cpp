// Attention becomes plain operators, which are then fused as any exporter's spelling of it is.

#include <cmath>
#include <limits>

#include "import/convert/emit_arithmetic.h"
#include "import/convert/emit_heads.h"

namespace hone::onnx_import {
namespace {

enum Input : uint8_t { kQueries, kKeys, kValues, kMask, kPastKeys, kPastValues, kLengths, kInputCount };

constexpr double kMasked = -std::numeric_limits<double>::infinity();

class AttentionImport {
 public:
  explicit AttentionImport(NodeImport& in) : in_(in), type_(in.type().dtype) {}

  Results convert() {
    in_.ignore({"softmax_precision"});  // It is never less than float32.
    require(isFloat(type_), "it needs floats, not {}", nameOf(type_));
    require(in_.hasInput(kPastKeys) == in_.hasInput(kPastValues),
            "past_key and past_value must come together");
    require(!in_.hasInput(kPastKeys) || !in_.hasInput(kLengths),
            "nonpad_kv_seqlen cannot come with past_key");
    const NodeId queries = byHeads(kQueries, "q_num_heads");
    const NodeId keys = afterPast(kPastKeys, byHeads(kKeys, "kv_num_heads"));
    const NodeId values = afterPast(kPastValues, byHeads(kValues, "kv_num_heads"));
    shape_ = in_.typeOf(queries).shape;
    keyCount_ = in_.typeOf(keys).shape[kTokens];

    const NodeId scaled = apply("Mul", {queries, number(scale())});
    const NodeId scores = apply("MatMul", {scaled, emitTranspose(in_, forEachHead(keys), {0, 1, 3, 2})});
    const NodeId capped = softCapped(scores);
    const NodeId logits = keepVisible(masked(capped));
    const NodeId largest = emitReduction(in_, "ReduceMax", logits, {kDepth}, true);
    const NodeId weights = apply("Where", {apply("Equal", {largest, number(kMasked)}), number(0),
                                           in_.emit("Softmax", {logits}, {{"axes", Integers{kDepth}}})});
    NodeId result = apply("MatMul", {weights, forEachHead(values)});
    if (in_.type().rank() != kRank) {
      result = emitJoinedHeads(in_, result);
    }
    const int64_t mode = in_.integer("qk_matmul_output_mode", 0);
    require(mode >= 0 && mode <= 3, "its qk_matmul_output_mode is {}, and must be from 0 to 3", mode);
    Results results{result, keys, values};
    if (in_.hasOutput(results.size())) {
      results.push_back(Results{scores, capped, logits, weights}[mode]);
    }
    return results;
  }

 private:
  NodeId apply(std::string_view op, std::vector<NodeId> inputs) {
    return in_.emit(op, std::move(inputs), {});
  }
  NodeId number(double value) { return emitScalar(in_, type_, value); }
  NodeId likeQueries(NodeId id) { return emitCast(in_, id, type_); }

  NodeId byHeads(Input position, const std::string& attribute) {
    const Shape shape = in_.type(position).shape;
    const int64_t heads = in_.integer(attribute, 0);
    require(shape.size() == in_.type().shape.size() && (shape.size() == 3 || shape.size() == kRank),
            "Q, K and V must all have 3 dimensions, or all 4");
    return shape.size() == kRank ? in_.input(position)
                                 : emitSplitHeads(in_, in_.input(position), heads, attribute);
  }

  NodeId afterPast(Input past, NodeId current) {
    if (!in_.hasInput(past)) {
      return current;
    }
    require(in_.type(past).rank() == kRank, "past_key and past_value must have 4 dimensions");
    return in_.emit("Concat", {in_.input(past), current}, {{"axis", int64_t{kTokens}}});
  }

  // Neighbouring heads of the queries share one of the keys and values.
  NodeId forEachHead(NodeId id) {
    id = likeQueries(id);
    Shape shape = in_.typeOf(id).shape;
    if (shape[kHeads] == shape_[kHeads]) {
      return id;
    }
    const int64_t heads = constantExtent(shape_[kHeads], "the number of heads");
    const int64_t groups = constantExtent(shape[kHeads], "the number of heads");
    require(groups > 0 && heads % groups == 0, "{} heads of queries cannot share {} of keys", heads, groups);
    Shape grouped = shape;
    grouped.insert(grouped.begin() + kTokens, 1);
    id = in_.emitReshape(id, grouped);
    grouped[kTokens] = heads / groups;
    shape[kHeads] = heads;
    return in_.emitReshape(in_.emit("Expand", {id}, {{"shape", dimensionsAttribute(grouped)}}), shape);
  }

  double scale() {
    const std::optional<double> given = in_.find<double>("scale");
    return given ? *given : 1 / std::sqrt(constantExtent(shape_[kDepth], "the size of a head"));
  }

  NodeId softCapped(NodeId scores) {
    const double cap = in_.real("softcap", 0);
    return cap > 0 ? apply("Mul", {apply("Tanh", {apply("Div", {scores, number(cap)})}), number(cap)})
                   : scores;
  }

  NodeId keepWhere(NodeId condition, NodeId scores) {
    return apply("Where", {condition, scores, number(kMasked)});
  }

  // A mask that is shorter than the keys hides the rest of them.
  NodeId masked(NodeId scores) {
    if (!in_.hasInput(kMask)) {
      return scores;
    }
    const bool isBoolean = in_.type(kMask).dtype == DType::Bool;
    NodeId mask = isBoolean ? in_.input(kMask) : likeQueries(in_.input(kMask));
    TensorType rest = in_.typeOf(mask);
    require(rest.rank() >= 1 && rest.rank() <= kRank, "its mask must have from 1 to 4 dimensions");
    // Opset 23 broadcasts a short mask, and later ones pad it.
    if (rest.shape.back() != keyCount_ && (in_.opset() >= 24 || rest.shape.back() != 1)) {
      const Expr length = rest.shape.back();
      in_.requireThat(lessEqual(length, keyCount_), "its mask is longer than its keys");
      rest.shape.back() = canonical(max(keyCount_ - length, 0));
      const NodeId hidden =
          in_.emitFill(rest.shape, rest.dtype, isBoolean ? Attribute(int64_t{0}) : Attribute(kMasked));
      mask = in_.emit("Concat", {mask, hidden}, {{"axis", int64_t{rest.rank() - 1}}});
      rest.shape.back() = keyCount_;
      mask = in_.requireShape(mask, rest.shape, "its mask");
      if (in_.opset() < 24 && !length.asInteger()) {
        const NodeId isBroadcast = apply("Equal", {in_.emitScalar(length), in_.emitScalar(1)});
        mask = apply("Where", {isBroadcast, in_.emitSlice(mask, rest.rank() - 1, 0, 1), mask});
      }
    }
    return isBoolean ? keepWhere(mask, scores) : apply("Add", {scores, mask});
  }

  // The causal mask, the window and the padding. The last query is level with the last key that is in use.
  NodeId keepVisible(NodeId scores) {
    const int64_t before = in_.integer("left_window_size", -1);
    int64_t after = in_.integer("right_window_size", -1);
    requireRange({before, after}, -1, "left_window_size and right_window_size");
    after = in_.integer("is_causal", 0) != 0 ? 0 : after;
    if (before < 0 && after < 0 && !in_.hasInput(kLengths)) {
      return scores;
    }
    const NodeId keys = emitPositions(in_, keyCount_);
    std::optional<NodeId> lengths;
    std::vector<NodeId> conditions;
    Expr offset = in_.hasInput(kPastKeys) ? in_.type(kPastKeys).shape[kTokens] : Expr(0);
    if (in_.hasInput(kLengths)) {
      lengths = in_.emitReshape(in_.requireShape(in_.input(kLengths), {shape_[kBatch]}, "nonpad_kv_seqlen"),
                                {shape_[kBatch], 1, 1, 1});
      conditions.push_back(apply("Less", {keys, *lengths}));
      offset = -shape_[kTokens];
    }
    const auto queriesPlus = [&](int64_t distance) {
      const NodeId rows = in_.emitReshape(emitPositions(in_, shape_[kTokens]), {shape_[kTokens], 1});
      const NodeId moved = apply("Add", {rows, in_.emitScalar(canonical(offset + distance))});
      return lengths ? apply("Add", {moved, *lengths}) : moved;
    };
    if (before >= 0) {
      conditions.push_back(apply("LessOrEqual", {queriesPlus(-before), keys}));
    }
    if (after >= 0) {
      conditions.push_back(apply("LessOrEqual", {keys, queriesPlus(after)}));
    }
    NodeId visible = conditions[0];
    for (NodeId condition : std::span(conditions).subspan(1)) {
      visible = apply("And", {visible, condition});
    }
    return keepWhere(visible, scores);
  }

  NodeImport& in_;
  DType type_;
  Shape shape_;  // Of the queries.
  Expr keyCount_;
};

}  // namespace

std::vector<Converter> attentionConverters() {
  return {{"Attention", kInputCount, [](NodeImport& in) { return AttentionImport(in).convert(); }}};
}

}  // namespace hone::onnx_import
