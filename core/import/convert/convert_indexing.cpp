#include "import/convert/convert_indexing.h"

#include "expr/text.h"
#include "import/convert/emit_arithmetic.h"
#include "import/convert/largest_index.h"
#include "ops/indexing.h"

namespace hone::onnx_import {
namespace {

Results convertGatherElements(NodeImport& in) {
  const int64_t axis = normalizeAxis(in.integer("axis", 0), in.type().rank());
  return {in.emit("GatherElements", {in.input(0), elementIndices(in, axis)}, {{"axis", axis}})};
}

Results convertGatherNd(NodeImport& in) {
  const Shape shape = in.type().shape;
  const Shape given = in.type(1).shape;
  const int64_t batch = in.integer("batch_dims", 0);
  require(batch >= 0 && batch < std::ssize(shape) && batch < std::ssize(given),
          "batch_dims is {}, which must be below the ranks of its data and its indices", batch);
  const int64_t depth = constantExtent(given.back(), "the last dimension of its indices");
  require(batch + depth <= std::ssize(shape), "it has {} indices for {} dimensions", depth,
          std::ssize(shape) - batch);
  const NodeId indices = in.requireShape(indexInput(in, 1, "indices"),
                                         joined(part(shape, 0, batch), part(given, batch)), "indices");
  const Shape limits = part(shape, batch, batch + depth);
  requireIndices(in, indices, negated(limits), limits, "index");
  return {in.emit("GatherND", {in.input(0), indices}, {{"batch_dims", batch}, {"depth", depth}})};
}

Results convertOneHot(NodeImport& in) {
  const int64_t axis = normalizeAxis(in.integer("axis", -1), in.type().rank() + 1);
  const NodeId count = emitCast(in, scalarInput(in, 1, "depth"), DType::Int64);
  const Shape depth = in.graph().sizesIn(count, "depth");
  const NodeId values = in.requireShape(in.input(2), {2}, "values");
  return {in.emit(
      "OneHot", {in.input(0), values},
      {{"axis", axis}, {"depth", dimensionsAttribute(depth)}, {"counts_back", in.opset() >= 11 ? 1 : 0}})};
}

Results convertTrilu(NodeImport& in) {
  require(in.type().rank() >= 2, "it needs matrices, not {}", toText(in.type()));
  const NodeId diagonal =
      in.hasInput(1) ? emitCast(in, scalarInput(in, 1, "k"), DType::Int64) : in.emitScalar(0);
  return {in.emit("Trilu", {in.input(0), diagonal}, {{"upper", in.integer("upper", 1)}})};
}

Results convertEyeLike(NodeImport& in) {
  const TensorType type = in.typeOf(inputOfRank(in, 0, 2, "input"));
  const int64_t code = in.integer("dtype", onnxCodeOf(type.dtype));
  const auto dtype = dtypeFromOnnx(static_cast<int>(code));
  require(dtype.has_value(), "its dtype, {}, is not supported", code);
  return {in.emit("Eye", {},
                  {{"shape", dimensionsAttribute(type.shape)},
                   {"diagonal", std::clamp(in.integer("k", 0), -kMaxElements, kMaxElements)},
                   {"dtype", std::string(nameOf(*dtype))}})};
}

Results convertReverseSequence(NodeImport& in) {
  const Shape shape = in.type().shape;
  const int64_t time = in.integer("time_axis", 0);
  require(shape.size() >= 2 && (time == 0 || time == 1) && in.integer("batch_axis", 1) == 1 - time,
          "time_axis and batch_axis must be the first two of its input's dimensions");
  const NodeId lengths = in.requireShape(indexInput(in, 1, "lengths"), {shape[1 - time]}, "sequence_lens");
  requireIndices(in, lengths, {0}, {shape[time] + 1}, "sequence length");
  return {in.emit("ReverseSequence", {in.input(0), lengths}, {{"time_axis", time}})};
}

// Both directions move between [n, block, block, c, h, w] (or, for CRD, c before the blocks) and
// [n, c, h, block, w, block].
Results convertBlocks(NodeImport& in) {
  const Shape shape = in.typeOf(inputOfRank(in, 0, 4, "input")).shape;
  const int64_t block = required(in.find<int64_t>("blocksize"), "blocksize");
  require(block >= 1 && block <= 1 << 15, "its blocksize, {}, is outside 1 to 32768", block);
  const std::string mode = in.text("mode", "DCR");
  require(mode == "DCR" || mode == "CRD", "the mode '{}' is unknown", mode);
  const auto divided = [&](size_t d, int64_t divisor) {
    in.requireThat(equal(floorMod(shape[d], divisor), 0),
                   fmt::format("dimension {} of its input is no multiple of {}", d, divisor));
    return floorDiv(shape[d], divisor);
  };
  const auto moved = [&](const Shape& split, const Integers& order, const Shape& merged) {
    return in.emitReshape(in.emit("Transpose", {in.emitReshape(in.input(0), split)}, {{"perm", order}}),
                          merged);
  };
  const bool isDcr = mode == "DCR";
  if (in.op() == "DepthToSpace") {
    const Expr channels = divided(1, block * block);
    return {moved({shape[0], isDcr ? block : channels, block, isDcr ? channels : block, shape[2], shape[3]},
                  isDcr ? Integers{0, 3, 4, 1, 5, 2} : Integers{0, 1, 4, 2, 5, 3},
                  {shape[0], channels, shape[2] * block, shape[3] * block})};
  }
  const Expr height = divided(2, block);
  const Expr width = divided(3, block);
  return {moved({shape[0], shape[1], height, block, width, block},
                isDcr ? Integers{0, 3, 5, 1, 2, 4} : Integers{0, 1, 3, 5, 2, 4},
                {shape[0], shape[1] * (block * block), height, width})};
}

std::string rangeText(const Expr& low, const Expr& high) {
  const auto first = low.asInteger();
  const auto end = high.asInteger();
  return first && end && *first < *end ? fmt::format("outside {} to {}", *first, *end - 1) : "out of range";
}

}  // namespace

NodeId emitCheckedGather(NodeImport& in, int64_t axis) {
  return emitCheckedGather(in, in.input(0), indexInput(in, 1, "indices"), axis);
}

NodeId emitCheckedGather(NodeImport& in, NodeId data, NodeId indices, int64_t axis) {
  const Shape shape = in.typeOf(data).shape;
  requireIndices(in, indices, {-shape[axis]}, {shape[axis]}, "index");
  if (in.typeOf(indices).rank() == 0 && in.graph().isKnown(indices)) {
    const int64_t index = in.graph().valueOf(indices).at(0).integer;
    return in.emitReshape(in.emitSlice(data, axis, index < 0 ? shape[axis] + index : index, 1),
                          joined(part(shape, 0, axis), part(shape, axis + 1)));
  }
  return in.emit("Take", {data, indices}, {{"axis", axis}});
}

void requireIndices(NodeImport& in, NodeId indices, const Shape& low, const Shape& high,
                    std::string_view role) {
  const TensorType type = in.typeOf(indices);
  if (low.empty() || hasNoElements(type.shape)) {
    return;
  }
  if (!in.graph().isKnown(indices)) {
    for (size_t entry = 0; entry < high.size(); ++entry) {
      if (const Expr largest = largestIndex(in.graph(), indices, entry, high.size())) {
        in.graph().guessSoThat(lessEqual(canonical(largest + 1), high[entry]));
      }
    }
    const NodeId fit = in.emit(
        "IndicesFit", {indices},
        {{"low", dimensionsAttribute(canonical(low))}, {"high", dimensionsAttribute(canonical(high))}});
    in.requireTrue(fit, fmt::format("one {} is {}", role,
                                    low.size() == 1 ? rangeText(low[0], high[0]) : "out of range"));
    return;
  }
  const Tensor values = in.graph().valueOf(indices);
  const int64_t count = type.elementCount();
  for (int64_t entry = 0; entry < std::ssize(low); ++entry) {
    Interval reached{INT64_MAX, INT64_MIN};
    for (int64_t i = entry; i < count; i += std::ssize(low)) {
      const int64_t index = convert(values.at(i), type.dtype, DType::Int64).integer;
      reached = hull(reached, {index, index});
    }
    for (int64_t index : {reached.low, reached.high}) {
      const int64_t modest = std::clamp(index, -2 * kMaxElements, 2 * kMaxElements);
      in.requireThat(both(lessEqual(low[entry], modest), less(modest, high[entry])),
                     fmt::format("the {} {} is {}", role, index, rangeText(low[entry], high[entry])));
    }
  }
}

Shape negated(Shape extents) {
  for (Expr& extent : extents) {
    extent = -extent;
  }
  return extents;
}

NodeId elementIndices(NodeImport& in, int64_t axis) {
  const Shape shape = in.type().shape;
  inputOfRank(in, 1, in.type().rank(), "indices");
  for (int64_t d = 0; d < std::ssize(shape); ++d) {
    if (d != axis) {
      in.requireThat(lessEqual(in.type(1).shape[d], shape[d]),
                     fmt::format("its indices are longer than its data in dimension {}", d));
    }
  }
  requireIndices(in, indexInput(in, 1, "indices"), {-shape[axis]}, {shape[axis]}, "index");
  return in.input(1);
}

NodeId indexInput(NodeImport& in, size_t position, std::string_view role) {
  const DType type = in.type(position).dtype;
  require(type == DType::Int32 || type == DType::Int64, "its {} must be i32 or i64, not {}", role,
          nameOf(type));
  return in.input(position);
}

NodeId inputOfRank(NodeImport& in, size_t position, int rank, std::string_view role) {
  require(in.type(position).rank() == rank, "its {} must have {} dimensions, not the shape {}", role, rank,
          toText(in.type(position).shape));
  return in.input(position);
}

NodeId scalarInput(NodeImport& in, size_t position, std::string_view role) {
  in.requireThat(equal(countOf(in.type(position).shape), 1), fmt::format("its {} must be one value", role));
  return in.emitReshape(in.input(position), {});
}

std::vector<Converter> indexingConverters() {
  return joined(scatterConverters(), {
                                         {"GatherElements", 2, convertGatherElements},
                                         {"GatherND", 2, convertGatherNd},
                                         {"OneHot", 3, convertOneHot},
                                         {"Trilu", 2, convertTrilu},
                                         {"EyeLike", 1, convertEyeLike},
                                         {"ReverseSequence", 2, convertReverseSequence},
                                         {"DepthToSpace", 1, convertBlocks},
                                         {"SpaceToDepth", 1, convertBlocks},
                                     });
}

}  // namespace hone::onnx_import
