// Operators that choose by value. A routine finds the positions, and stages fetch what lies there.

#include "import/convert/convert_indexing.h"
#include "import/convert/emit_arithmetic.h"
#include "ops/half_precision.h"
#include "ops/indexing.h"
#include "ops/routine.h"

namespace hone::onnx_import {
namespace {

// What to tune for where the data decide how many are chosen.
constexpr int64_t kTypicalChosen = 256;

// The count at the start of a routine's result, as a dimension.
Expr countIn(NodeImport& in, NodeId selection, const Expr& most) {
  if (in.graph().isKnown(selection)) {
    return in.graph().valueOf(selection).at(0).integer;
  }
  // A typical count of 1 would pick the branch of an If that squeezes it away.
  const int64_t fewest = most.asInteger() ? 1 : 2;
  return in.emitDimension(in.emitSlice(selection, 0, 0, 1),
                          std::clamp<int64_t>(typicalExtent(most), fewest, kTypicalChosen));
}

// The flat positions that a routine picks from `most`.
NodeId emitSelection(NodeImport& in, std::string routine, std::vector<NodeId> inputs, const Expr& most) {
  const NodeId selection = emitRoutine(in, std::move(routine), std::move(inputs), {DType::Int64, {most + 1}});
  return in.emitSlice(selection, 0, 1, countIn(in, selection, most));
}

NodeId emitTruePositions(NodeImport& in, NodeId values) {
  return emitSelection(in, "hone_rt_non_zero", {emitCast(in, values, DType::Bool)},
                       countOf(in.typeOf(values).shape));
}

// Without the attribute "axis", these operators work on the flattened input.
std::pair<NodeId, int64_t> inputAndAxis(NodeImport& in) {
  if (const auto axis = in.find<int64_t>("axis")) {
    return {in.input(0), normalizeAxis(*axis, in.type().rank())};
  }
  return {in.emitReshape(in.input(0), {countOf(in.type().shape)}), 0};
}

Results convertNonZero(NodeImport& in) {
  return {in.emit("Unravel", {emitTruePositions(in, in.input(0))},
                  {{"shape", dimensionsAttribute(in.type().shape)}, {"axis", 0}})};
}

Results convertCompress(NodeImport& in) {
  const auto [data, axis] = inputAndAxis(in);
  require(in.type(1).dtype == DType::Bool, "its condition must be bool, not {}", nameOf(in.type(1).dtype));
  return {emitCheckedGather(in, data, emitTruePositions(in, inputOfRank(in, 1, 1, "condition")), axis)};
}

Results convertTopK(NodeImport& in) {
  in.ignore({"sorted"});
  Shape shape = in.type().shape;
  const int64_t axis = normalizeAxis(in.integer("axis", -1), in.type().rank());
  const Expr length = shape[axis];
  if (in.hasInput(1)) {
    const Shape given = in.sizes(1, "k", {std::clamp<int64_t>(typicalExtent(length), 1, kTypicalChosen)});
    require(given.size() == 1, "its k must be one value");
    shape[axis] = given[0];
  } else {
    const int64_t given = required(in.find<int64_t>("k"), "k");
    requireRange({given}, 0, "k");
    shape[axis] = given;
  }
  in.requireThat(lessEqual(shape[axis], length), "its k is more than the length of its axis");
  const NodeId indices =
      emitRoutine(in, "hone_rt_top_k", {in.input(0), emitIntegers(in, {axis, in.integer("largest", 1)})},
                  {DType::Int64, shape});
  return {in.emit("GatherElements", {in.input(0), indices}, {{"axis", axis}}), indices};
}

Results convertUnique(NodeImport& in) {
  const auto [data, axis] = inputAndAxis(in);
  const Expr length = in.typeOf(data).shape[axis];
  const NodeId found =
      emitRoutine(in, "hone_rt_unique", {data, emitIntegers(in, {axis, in.integer("sorted", 1)})},
                  {DType::Int64, {1 + 4 * length}});
  const Expr count = countIn(in, found, length);
  const NodeId firsts = in.emitSlice(found, 0, 1, count);
  return {in.emit("Take", {data, firsts}, {{"axis", axis}}), firsts,
          in.emitSlice(found, 0, 1 + length, length), in.emitSlice(found, 0, 1 + 2 * length, count)};
}

Results convertNonMaxSuppression(NodeImport& in) {
  const Shape shape = in.typeOf(inputOfRank(in, 1, 3, "scores")).shape;
  const NodeId boxes = in.requireShape(in.input(0), {shape[0], shape[2], 4}, "boxes");
  require(in.type(0).dtype == DType::Float32 && in.type(1).dtype == DType::Float32,
          "its boxes and scores must be f32");
  const auto isGiven = [&](size_t position) {
    return in.hasInput(position) && !hasNoElements(in.type(position).shape);
  };
  const auto limit = [&](size_t position, DType type, std::string_view role) {
    return isGiven(position) ? emitCast(in, scalarInput(in, position, role), type) : emitScalar(in, type, 0);
  };
  const int64_t isCentred = in.integer("center_point_box", 0);
  require(isCentred == 0 || isCentred == 1, "center_point_box must be 0 or 1, not {}", isCentred);
  const NodeId kept =
      emitSelection(in, "hone_rt_non_max_suppression",
                    {boxes, in.input(1), limit(2, DType::Int64, "max_output_boxes_per_class"),
                     limit(3, DType::Float32, "iou_threshold"), limit(4, DType::Float32, "score_threshold"),
                     emitIntegers(in, {isCentred, isGiven(4) ? 1 : 0})},
                    countOf(shape));
  return {in.emit("Unravel", {kept}, {{"shape", dimensionsAttribute(shape)}, {"axis", 1}})};
}

}  // namespace

Node routineNode(const NodeImport& in, std::string routine, std::vector<NodeId> inputs, TensorType type) {
  type.shape = canonical(type.shape);
  checkShape(type.shape);
  return {.op = std::string(kRoutineOp),
          .name = in.node().label(),
          .inputs = std::move(inputs),
          .attributes = {{"routine", std::move(routine)}},
          .type = std::move(type)};
}

NodeId emitRoutine(NodeImport& in, std::string routine, std::vector<NodeId> inputs, TensorType type) {
  Node node = routineNode(in, std::move(routine), std::move(inputs), std::move(type));
  // Older exporters spell a range as NonZero of a constant, and shapes depend on that.
  const auto isKnown = [&](NodeId input) { return in.graph().isKnown(input); };
  if (hasSymbols(node.type.shape) || !std::ranges::all_of(node.inputs, isKnown)) {
    return in.graph().add(std::move(node));
  }
  std::vector<Tensor> values;
  for (NodeId input : node.inputs) {
    values.push_back(in.graph().valueOf(input));
  }
  return emitCast(in, in.emitConstant(RoutineRunner().run(node, values, widened(node).type)),
                  node.type.dtype);
}

NodeId emitIntegers(NodeImport& in, const Integers& values) {
  const Tensor tensor({DType::Int64, {values.size()}});
  std::ranges::copy(values, tensor.values<int64_t>().begin());
  return in.emitConstant(tensor);
}

std::vector<Converter> selectionConverters() {
  return {
      {"NonZero", 1, convertNonZero},
      {"Compress", 2, convertCompress},
      {"TopK", 2, convertTopK},
      {"Unique", 1, convertUnique},
      {"NonMaxSuppression", 5, convertNonMaxSuppression},
  };
}

}  // namespace hone::onnx_import
