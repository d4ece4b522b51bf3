// The operators on sequences and on optionals.

#include <numeric>

#include "import/convert/convert_indexing.h"
#include "import/convert/emit_arithmetic.h"
#include "import/convert/import_nodes.h"
#include "import/convert/sequence.h"
#include "import/convert/sequence_flow.h"

namespace hone::onnx_import {
namespace {

std::optional<Sequence> findSequence(NodeImport& in, size_t position = 0) {
  return sequenceOf(in.graph().node(in.anyInput(position)));
}

Sequence sequenceInput(NodeImport& in) {
  const std::optional<Sequence> sequence = findSequence(in);
  require(sequence && !sequence->isOptional, "its first input must be a sequence");
  return *sequence;
}

NodeId positionInput(NodeImport& in, size_t position) {
  indexInput(in, position, "position");
  return emitCast(in, scalarInput(in, position, "position"), DType::Int64);
}

std::optional<NodeId> findPosition(NodeImport& in, size_t position) {
  return in.hasInput(position) ? std::optional(positionInput(in, position)) : std::nullopt;
}

// How a SplitToSequence divides its axis.
struct Division {
  NodeId sizes = 0;             // As the routine takes them.
  std::optional<Shape> listed;  // The parts' sizes, if their number is known.
  Expr common = CommonType::kVaries;
};

Division divisionInto(NodeImport& in, const Expr& extent, const Expr& size) {
  in.requireThat(less(0, size), "its split must be positive");
  const Expr count = divideUp(extent, canonical(max(size, 1)));
  Division division{in.emitFill({count}, DType::Int64, Shape{size})};
  if (isProvable(equal(floorMod(extent, size), 0))) {
    division.common = size;
  }
  if (count.asInteger().value_or(INT64_MAX) <= kMostListed) {
    division.listed.emplace();
    for (int64_t part = 0; part < fixedExtent(count); ++part) {
      division.listed->push_back(canonical(min(size, extent - size * part)));
    }
  }
  return division;
}

Division divisionAsListed(NodeImport& in, const Expr& extent) {
  constexpr std::string_view kReason = "its split does not add up to the length of its axis";
  Division division{emitCast(in, inputOfRank(in, 1, 1, "split"), DType::Int64)};
  const int64_t count = in.type(1).shape[0].asInteger().value_or(INT64_MAX);
  if (count <= kMostListed && (in.isKnown(1) || isSmall(in.type(1)))) {
    const int64_t typical = std::max<int64_t>(typicalExtent(extent) / std::max<int64_t>(count, 1), 1);
    const Shape& sizes = division.listed.emplace(in.sizes(1, "split", Integers(count, typical)));
    in.requireThat(equal(std::accumulate(sizes.begin(), sizes.end(), Expr(0)), extent), kReason);
    return division;
  }
  requireIndices(in, division.sizes, {0}, {extent + 1}, "size");
  const NodeId sum = emitReduction(in, "ReduceSum", division.sizes, {0}, false);
  in.requireTrue(in.emit("Equal", {sum, in.emitScalar(extent)}, {}), kReason);
  return division;
}

Results convertSplitToSequence(NodeImport& in) {
  const TensorType whole = in.type();
  const int64_t axis = normalizeAxis(in.integer("axis", 0), whole.rank());
  const bool isList = in.hasInput(1) && in.typeOf(indexInput(in, 1, "split")).rank() > 0;
  const Expr size = in.hasInput(1) && !isList ? in.sizes(1, "split", {1})[0] : 1;
  const Division division =
      isList ? divisionAsListed(in, whole.shape[axis]) : divisionInto(in, whole.shape[axis], size);
  // ONNX ignores keepdims beside a split. PyTorch's unbind counts on ONNX Runtime, which heeds it beside a 1.
  const bool keepsAxis = in.integer("keepdims", 1) != 0 || isList || size.asInteger() != 1;
  const auto typeOfPart = [&](const Expr& extent) {
    TensorType type = whole;
    type.shape.insert(type.shape.erase(type.shape.begin() + axis), keepsAxis ? 1 : 0, extent);
    return type;
  };

  Sequence parts{.handle = emitSequenceRoutine(
                     in, "split", {in.input(0), division.sizes, emitIntegers(in, {axis, keepsAxis ? 1 : 0})}),
                 .common = CommonType::of(typeOfPart(division.common)),
                 .length = in.typeOf(division.sizes).shape[0]};
  if (division.listed) {
    parts.tensors.emplace();
    parts.common = {};
    for (Expr start = 0; const Expr& extent : *division.listed) {
      const TensorType type = typeOfPart(extent);
      parts.tensors->push_back(in.emitReshape(in.emitSlice(in.input(0), axis, start, extent), type.shape));
      parts.common = merged(parts.common, CommonType::of(type));
      start = canonical(start + extent);
    }
  }
  return {emitSequence(in, parts)};
}

Results convertConstruct(NodeImport& in) {
  in.ignore({"dtype"});  // An empty sequence takes the type of its first tensor.
  Sequence sequence = emptySequence(in);
  for (size_t position = 0; position < in.inputCount(); ++position) {
    sequence = inserted(in, sequence, in.input(position));
  }
  return {emitSequence(in, sequence)};
}

Results convertInsert(NodeImport& in) {
  return {emitSequence(in, inserted(in, sequenceInput(in), in.input(1), findPosition(in, 2)))};
}

Results convertErase(NodeImport& in) {
  return {emitSequence(in, erased(in, sequenceInput(in), findPosition(in, 1)))};
}

Results convertAt(NodeImport& in) { return {emitTensorAt(in, sequenceInput(in), positionInput(in, 1))}; }

Results convertLength(NodeImport& in) { return {in.emitScalar(lengthOf(in, sequenceInput(in)))}; }

Results convertConcatFromSequence(NodeImport& in) {
  return {emitJoined(in, sequenceInput(in), required(in.find<int64_t>("axis"), "axis"),
                     in.integer("new_axis", 0) != 0)};
}

Results convertMap(NodeImport& in) {
  const ModelFile& body = in.subgraph("body");
  const Expr length = lengthOf(in, sequenceInput(in));
  for (size_t position = 1; position < in.inputCount(); ++position) {
    if (const std::optional<Sequence> other = findSequence(in, position)) {
      in.requireThat(equal(lengthOf(in, *other), length), "its sequences differ in length");
    }
  }
  const NodeId always = in.emitScalar(boolean(true));
  const auto step = [&](NodeId iteration, const Results& lists) {
    Results operands;
    for (size_t position = 0; position < in.inputCount(); ++position) {
      const std::optional<Sequence> sequence = findSequence(in, position);
      operands.push_back(sequence ? emitTensorAt(in, *sequence, iteration) : in.input(position));
    }
    Results outputs{always};
    for (NodeId mapped : importSubgraph(in.graph(), body, operands)) {
      requireTensor(in.graph().node(mapped), body.outputs[outputs.size() - 1]);
      const Sequence list = sequenceOf(in.graph().node(lists[outputs.size() - 1])).value();
      outputs.push_back(emitSequence(in, inserted(in, list, mapped)));
    }
    return outputs;
  };
  const Results empty(body.outputs.size(), emitSequence(in, emptySequence(in)));
  return emitLoopOfValues(in, in.emitScalar(length), always, empty, step);
}

// A tensor or a sequence may stand where an optional that holds it would.
Results convertOptional(NodeImport& in) {
  in.ignore({"type"});
  if (in.hasInput(0)) {
    return {findSequence(in) ? in.anyInput(0) : emitSequence(in, optionalOf(in, in.input(0)))};
  }
  Sequence absent = emptySequence(in);
  absent.isOptional = true;
  return {emitSequence(in, absent)};
}

Results convertHasElement(NodeImport& in) {
  const std::optional<Sequence> given = in.hasInput(0) ? findSequence(in) : std::nullopt;
  return {in.emitScalar(given && given->isOptional ? canonical(less(0, lengthOf(in, *given)))
                                                   : boolean(in.hasInput(0)))};
}

Results convertGetElement(NodeImport& in) {
  std::optional<Sequence> given = findSequence(in);
  if (!given || !given->isOptional) {
    return {in.anyInput(0)};
  }
  given->length = lengthOf(in, *given);
  in.requireThat(less(0, given->length), "its input holds nothing");
  return {emitTensorAt(in, *given, in.emitScalar(0))};
}

Results convertIdentity(NodeImport& in) { return {findSequence(in) ? in.anyInput(0) : in.emit("Identity")}; }

}  // namespace

std::vector<Converter> sequenceConverters() {
  return {
      {"SplitToSequence", 2, convertSplitToSequence},
      {"SequenceEmpty", 0, convertConstruct},
      {"SequenceConstruct", kAnyCount, convertConstruct},
      {"SequenceInsert", 3, convertInsert},
      {"SequenceErase", 2, convertErase},
      {"SequenceAt", 2, convertAt},
      {"SequenceLength", 1, convertLength},
      {"ConcatFromSequence", 1, convertConcatFromSequence},
      {"SequenceMap", kAnyCount, convertMap},
      {"Optional", 1, convertOptional},
      {"OptionalHasElement", 1, convertHasElement},
      {"OptionalGetElement", 1, convertGetElement},
      {"Identity", 1, convertIdentity},
  };
}

}  // namespace hone::onnx_import
