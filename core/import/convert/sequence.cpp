#include "import/convert/sequence.h"

#include "import/convert/convert_indexing.h"
#include "import/convert/emit_arithmetic.h"
#include "runtime/routines/sequences.h"

namespace hone::onnx_import {
namespace {

using Kind = CommonType::Kind;

constexpr int64_t kTypicalSize = 16;  // Of a length or a dimension that only the run can tell.
constexpr const char* kMark = "sequence";

bool varies(const Expr& dimension) { return dimension.asInteger() == CommonType::kVaries; }

Expr emitEntry(NodeImport& in, NodeId list, size_t position) {
  return in.emitDimension(in.emitSlice(list, 0, position, 1), kTypicalSize);
}

// `shape`, with each dimension that varies read from the list that the run makes.
Shape measured(NodeImport& in, Shape shape, NodeId list) {
  for (size_t d = 0; d < shape.size(); ++d) {
    shape[d] = varies(shape[d]) ? emitEntry(in, list, d) : shape[d];
  }
  return shape;
}

const TensorType& requireOneRank(const Sequence& sequence) {
  require(sequence.common.kind != Kind::NoTensors, "its sequence is always empty");
  require(sequence.common.kind == Kind::OneRank,
          "its sequence holds tensors of several ranks, and a rank must be known at compile time");
  return sequence.common.type;
}

// It may be `beyond` past the last tensor. Gives its place in `tensors`, if both are known.
std::optional<int64_t> checkPosition(NodeImport& in, const Sequence& sequence, NodeId position, int beyond) {
  const Expr length = lengthOf(in, sequence);
  requireIndices(in, position, {-length}, {length + beyond}, "position");
  if (!sequence.tensors || !in.graph().isKnown(position)) {
    return std::nullopt;
  }
  const int64_t place = in.graph().valueOf(position).at(0).integer;
  return place < 0 ? place + std::ssize(*sequence.tensors) : place;
}

Expr changedBy(const Expr& length, int change) { return length ? canonical(length + change) : length; }

NodeId emitJoinedList(NodeImport& in, Results tensors, int64_t axis, bool stacked) {
  for (NodeId& id : tensors) {
    Shape shape = in.typeOf(id).shape;
    shape.insert(shape.begin() + axis, stacked ? 1 : 0, 1);
    id = in.emitReshape(id, shape);
  }
  return in.emit("Concat", std::move(tensors), {{"axis", axis}});
}

}  // namespace

CommonType merged(const CommonType& a, const CommonType& b) {
  if (a.kind == Kind::NoTensors || b.kind == Kind::NoTensors) {
    return a.kind == Kind::NoTensors ? b : a;
  }
  require(a.type.dtype == b.type.dtype, "a sequence would hold both {} and {}", nameOf(a.type.dtype),
          nameOf(b.type.dtype));
  if (a.kind != Kind::OneRank || b.kind != Kind::OneRank || a.type.rank() != b.type.rank()) {
    return {Kind::SeveralRanks, {a.type.dtype, {}}};
  }
  CommonType common = a;
  for (int d = 0; d < a.type.rank(); ++d) {
    if (a.type.shape[d] != b.type.shape[d]) {
      common.type.shape[d] = CommonType::kVaries;
    }
  }
  return common;
}

bool isSequence(const Node& node) { return node.attributes.contains(kMark); }

void requireTensor(const Node& node, std::string_view name) {
  require(!isSequence(node), "'{}' is a sequence or an optional, and only a tensor can be used there", name);
}

std::optional<Sequence> sequenceOf(const Node& node) {
  if (!isSequence(node)) {
    return std::nullopt;
  }
  const Attributes& notes = node.attributes;
  Sequence sequence{.handle = node.id,
                    .common = {static_cast<Kind>(integerOf(notes, kMark)),
                               {dtypeNamed(textOf(notes, "of")).value(), dimensionsOf(notes, "each")}},
                    .length = notes.contains("length") ? dimensionsOf(notes, "length")[0] : Expr(),
                    .isOptional = notes.contains("optional")};
  if (notes.contains("tensors")) {
    const Integers& ids = integersOf(notes, "tensors");
    sequence.tensors.emplace(ids.begin(), ids.end());
  }
  return sequence;
}

NodeId emitSequence(NodeImport& in, const Sequence& sequence) {
  Attributes notes{{kMark, static_cast<int64_t>(sequence.common.kind)},
                   {"of", std::string(nameOf(sequence.common.type.dtype))},
                   {"each", dimensionsAttribute(sequence.common.type.shape)}};
  if (sequence.length) {
    notes["length"] = dimensionsAttribute({sequence.length});
  }
  if (sequence.tensors && std::ssize(*sequence.tensors) <= kMostListed) {
    notes["tensors"] = Integers(sequence.tensors->begin(), sequence.tensors->end());
  }
  if (sequence.isOptional) {
    notes["optional"] = 1;
  }
  return in.emit("Identity", {sequence.handle}, std::move(notes));
}

NodeId emitSequenceRoutine(NodeImport& in, std::string_view name, std::vector<NodeId> inputs,
                           const TensorType& type) {
  return in.graph().add(routineNode(in, HONE_SEQUENCE_ROUTINES + std::string(name), std::move(inputs), type));
}

Sequence emptySequence(NodeImport& in) {
  return {.handle = emitIntegers(in, {0, 0}), .length = 0, .tensors = Results()};
}

Sequence optionalOf(NodeImport& in, NodeId tensor) {
  Sequence optional = inserted(in, emptySequence(in), tensor);
  optional.isOptional = true;
  return optional;
}

Expr lengthOf(NodeImport& in, const Sequence& sequence) {
  return sequence.length ? sequence.length : emitEntry(in, sequence.handle, 0);
}

Sequence inserted(NodeImport& in, const Sequence& sequence, NodeId tensor, std::optional<NodeId> position) {
  Sequence result{.common = merged(sequence.common, CommonType::of(in.typeOf(tensor))),
                  .length = changedBy(sequence.length, 1)};
  const std::optional<int64_t> place = position           ? checkPosition(in, sequence, *position, 1)
                                       : sequence.tensors ? sequence.length.asInteger()
                                                          : std::nullopt;
  if (place) {
    result.tensors = sequence.tensors;
    result.tensors->insert(result.tensors->begin() + *place, tensor);
  }
  // The routine reads only the first element of a position, and the handle's is the length.
  result.handle =
      emitSequenceRoutine(in, "insert", {sequence.handle, position.value_or(sequence.handle), tensor});
  return result;
}

Sequence erased(NodeImport& in, const Sequence& sequence, std::optional<NodeId> position) {
  position = position ? position : in.emitScalar(-1);
  Sequence result{.common = sequence.common, .length = changedBy(sequence.length, -1)};
  if (const std::optional<int64_t> place = checkPosition(in, sequence, *position, 0)) {
    result.tensors = sequence.tensors;
    result.tensors->erase(result.tensors->begin() + *place);
    result.common = {};
    for (NodeId id : *result.tensors) {
      result.common = merged(result.common, CommonType::of(in.typeOf(id)));
    }
  }
  result.handle = emitSequenceRoutine(in, "erase", {sequence.handle, *position});
  return result;
}

NodeId emitTensorAt(NodeImport& in, const Sequence& sequence, NodeId position) {
  if (const std::optional<int64_t> place = checkPosition(in, sequence, position, 0)) {
    return sequence.tensors->at(*place);
  }
  TensorType type = requireOneRank(sequence);
  if (std::ranges::any_of(type.shape, varies)) {
    type.shape = measured(
        in, type.shape,
        emitSequenceRoutine(in, "shape_at", {sequence.handle, position}, {DType::Int64, {type.rank()}}));
  }
  return emitSequenceRoutine(in, "at", {sequence.handle, position}, type);
}

NodeId emitJoined(NodeImport& in, const Sequence& sequence, int64_t axis, bool stacked) {
  TensorType type = requireOneRank(sequence);
  axis = normalizeAxis(axis, type.rank() + (stacked ? 1 : 0));
  const Expr length = lengthOf(in, sequence);
  in.requireThat(less(0, length), "its sequence is empty");
  if (sequence.tensors) {
    return emitJoinedList(in, *sequence.tensors, axis, stacked);
  }
  if (!stacked && !varies(type.shape[axis])) {
    type.shape[axis] = type.shape[axis] * length;
  }
  if (std::ranges::any_of(type.shape, varies)) {
    const NodeId found =
        emitSequenceRoutine(in, "joined_shape", {sequence.handle, emitIntegers(in, {stacked ? -1 : axis})},
                            {DType::Int64, {type.rank() + 1}});
    in.requireTrue(emitCast(in, in.emitSlice(found, 0, type.rank(), 1), DType::Bool),
                   stacked ? "its tensors differ in shape"
                           : fmt::format("its tensors' shapes may differ only on axis {}", axis));
    type.shape = measured(in, type.shape, found);
  }
  type.shape.insert(type.shape.begin() + axis, stacked ? 1 : 0, length);
  return emitSequenceRoutine(in, "join", {sequence.handle, emitIntegers(in, {axis})}, type);
}

}  // namespace hone::onnx_import
