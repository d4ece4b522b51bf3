// Operators that make constants, read shapes or only change them.

#include <algorithm>

#include "expr/text.h"
#include "import/convert/emit_arithmetic.h"
#include "import/convert/open_ranks.h"
#include "ops/generator.h"

namespace hone::onnx_import {
namespace {

constexpr std::string_view kEndlessRange = "its start, limit and delta give no finite length";

template <typename Element, typename Value>
Tensor tensorOf(DType type, Shape shape, const std::vector<Value>& values) {
  Tensor tensor({type, std::move(shape)});
  std::ranges::copy(values, tensor.values<Element>().begin());
  return tensor;
}

Tensor constantValue(NodeImport& in) {
  if (const auto real = in.find<double>("value_float")) {
    return tensorOf<float>(DType::Float32, {}, std::vector{*real});
  }
  if (const auto reals = in.find<std::vector<double>>("value_floats")) {
    return tensorOf<float>(DType::Float32, {reals->size()}, *reals);
  }
  if (const auto integer = in.find<int64_t>("value_int")) {
    return tensorOf<int64_t>(DType::Int64, {}, Integers{*integer});
  }
  if (const auto integers = in.find<Integers>("value_ints")) {
    return tensorOf<int64_t>(DType::Int64, {integers->size()}, *integers);
  }
  const std::optional<Tensor> value = in.tensor("value");
  in.refuseUnreadAttributes();
  return required(value, "value");
}

Results convertConstantOfShape(NodeImport& in) {
  const Tensor value = in.tensor("value").value_or(tensorOf<float>(DType::Float32, {}, std::vector{0.0F}));
  require(value.type().elementCount() == 1, "its value must be one element, not {}", toText(value.type()));
  return {in.emit("ConstantOfShape", {{"shape", dimensionsAttribute(in.sizes(0, "shape"))},
                                      {"dtype", std::string(nameOf(value.type().dtype))},
                                      {"value", elementAttribute(value)}})};
}

// It leaves no kernel if it follows from dimensions. Doubles hold those exactly, and are what the algebra of
// dimensions can follow.
Expr lengthOfRange(NodeImport& in, std::vector<NodeId> operands) {
  const bool areSizes = std::ranges::all_of(operands, [&](NodeId id) {
    const std::optional<SymbolicValue> value = in.graph().symbolicValue(id);
    return value && !isFloat(in.type().dtype) && canonical(cast(DType::Int64, value->front()))->isIndex;
  });
  for (NodeId& id : operands) {
    id = areSizes ? emitCast(in, id, DType::Float64) : id;
  }
  return in.graph().sizesIn(in.emit("RangeLength", operands, {}), "length")[0];
}

NodeId emitOpenRange(NodeImport& in, DType type) {
  const auto operand = [&](size_t position) { return in.emitReshape(in.input(position), {}); };
  const NodeId start = operand(0);
  const NodeId limit = operand(1);
  const NodeId delta = operand(2);
  const NodeId isStuck = in.emit("Equal", {delta, in.emitScalar(constant(type, Scalar{}))}, {});
  in.requireTrue(in.emit("Not", {isStuck}, {}), "its delta is 0");
  if (isFloat(type)) {
    in.requireTrue(in.emit("RangeEnds", {start, limit, delta}, {}), kEndlessRange);
  }
  const Expr size = lengthOfRange(in, {start, limit, delta});

  Attributes attributes{{"start", 0},
                        {"delta", 1},
                        {"count", size.asInteger() ? Attribute(*size.asInteger()) : Attribute(Shape{size})},
                        {"dtype", std::string(nameOf(type))}};
  const std::optional<SymbolicValue> first = in.graph().symbolicValue(start);
  const std::optional<SymbolicValue> step = in.graph().symbolicValue(delta);
  if (first && step) {
    attributes["start"] = *first;
    attributes["delta"] = *step;
    return in.emit("Range", attributes);
  }
  return in.emit("Add", {start, in.emit("Mul", {in.emit("Range", attributes), delta}, {})}, {});
}

Results convertRange(NodeImport& in) {
  in.ignore({"stash_type"});  // 16-bit floats are always worked out in 32.
  const DType type = in.type().dtype;
  require(type != DType::Bool && in.type(1).dtype == type && in.type(2).dtype == type,
          "its operands must be numbers of one type");
  if (!in.isKnown(0) || !in.isKnown(1) || !in.isKnown(2)) {
    return {emitOpenRange(in, type)};
  }
  Attributes attributes{{"start", in.scalar(0, "start")},
                        {"limit", in.scalar(1, "limit")},
                        {"delta", in.scalar(2, "delta")},
                        {"dtype", std::string(nameOf(type))}};
  const auto number = [&](const char* name) {
    return elementOf(attributes, name, isFloat(type) ? DType::Float64 : type);
  };
  require(equal(number("delta"), 0).asInteger() == 0, "its delta is 0");
  require(!isFloat(type) || rangeEnds(number("start"), number("limit"), number("delta")).asInteger() == 1,
          "{}", kEndlessRange);
  const int64_t count = fixedExtent(rangeLength(number("start"), number("limit"), number("delta")));
  require(count <= kMaxElements, "it has {} elements, and the limit is {}", count, kMaxElements);
  attributes["count"] = count;
  attributes.erase("limit");
  return {in.emit("Range", attributes)};
}

Results convertShape(NodeImport& in) {
  const Shape& shape = in.type().shape;
  const int64_t rank = std::ssize(shape);
  const auto position = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t start = position(in.integer("start", 0));
  const int64_t end = std::max(start, position(in.integer("end", rank)));
  return {in.emit("Shape", {{"extents", dimensionsAttribute({shape.begin() + start, shape.begin() + end})}})};
}

Results convertSize(NodeImport& in) {
  return {in.emit("Shape", shapeAttributes({countOf(in.type().shape)}, {DType::Int64, {}}))};
}

Results emitReshape(NodeImport& in, const Shape& shape) {
  return {in.emit(kReshapeOp, {{"shape", dimensionsAttribute(shape)}})};
}

Results convertReshape(NodeImport& in) {
  const TensorType& input = in.type();
  const Shape asked = in.offsets(1, "shape");
  const bool zeroCopies = in.integer("allowzero", 0) == 0;
  const bool isReadAtRunTime = !in.graph().symbolicValue(in.input(1));
  const std::string reason = fmt::format("it cannot reshape {} to {}", toText(input), toText(asked));

  // An entry that comes from dimensions is a size. One that is read at run time may also be 0 or -1.
  Shape shape;
  std::vector<Expr> isInferred;
  Expr inferredCount = 0;
  for (int d = 0; d < std::ssize(asked); ++d) {
    Expr size = asked[d];
    const bool mayBeSpecial = size.asInteger() || (isReadAtRunTime && !isProvable(lessEqual(0, size)));
    isInferred.push_back(mayBeSpecial ? less(size, 0) : boolean(false));
    inferredCount = inferredCount + cast(DType::Int64, isInferred.back());
    if (mayBeSpecial) {
      in.requireThat(lessEqual(-1, size), reason);
      if (zeroCopies && d >= input.rank()) {
        in.requireThat(
            unary(Op::Not, equal(size, 0)),
            fmt::format("the shape {} copies a dimension that {} lacks", toText(asked), toText(input)));
      }
      const Expr copied =
          zeroCopies && d < input.rank() ? select(equal(size, 0), input.shape[d], size) : size;
      size = select(isInferred.back(), 1, copied);
    }
    shape.push_back(in.graph().shortened(size, 1));
  }
  checkShape(shape);
  in.requireThat(lessEqual(inferredCount, 1), reason);
  const Expr rest = countOf(shape);
  const Expr quotient = floorDiv(countOf(input.shape), rest);
  for (size_t d = 0; d < shape.size(); ++d) {
    if (isInferred[d].asInteger() == 1) {
      require(
          rest.asInteger() != 0 && canonical(equal(quotient * rest, countOf(input.shape))).asInteger() != 0,
          "{}", reason);
    }
    shape[d] = in.graph().shortened(select(isInferred[d], quotient, shape[d]), 1);
  }
  return emitReshape(in, shape);
}

Results convertFlatten(NodeImport& in) {
  const std::span<const Expr> shape = in.type().shape;
  const int64_t given = in.integer("axis", 1);
  const int64_t axis = given == std::ssize(shape) ? given : normalizeAxis(given, std::ssize(shape));
  return emitReshape(in, {countOf(shape.first(axis)), countOf(shape.subspan(axis))});
}

bool turnsOutToBeOne(NodeImport& in, int64_t axis) {
  const Expr& size = in.type().shape[axis];
  // A guess that a batch is 1 is no reason to refuse all others.
  const bool isUsuallyOne =
      isProvable(lessEqual(size, 1)) || (in.graph().isTypicalGiven(size) && typicalExtent(size) == 1);
  const std::string subject = fmt::format("axis {} of {}", axis, toText(in.type()));
  return decide(in, {equal(size, 1), isUsuallyOne, subject + " is 1", subject + " is not 1"});
}

Results convertSqueeze(NodeImport& in) {
  const TensorType& input = in.type();
  const Integers axes = normalizeAxes(in.attributeOrInput("axes", 1).value_or(Integers{}), input.rank());
  Shape shape;
  for (int64_t d = 0; d < input.rank(); ++d) {
    if (std::ranges::count(axes, d) != 0) {
      in.requireThat(equal(input.shape[d], 1), fmt::format("axis {} of {} is not 1", d, toText(input)));
    } else if (!axes.empty() || !turnsOutToBeOne(in, d)) {
      shape.push_back(input.shape[d]);
    }
  }
  return emitReshape(in, shape);
}

Results convertUnsqueeze(NodeImport& in) {
  Shape shape = in.type().shape;
  Integers axes = required(in.attributeOrInput("axes", 1), "axes");
  axes = normalizeAxes(axes, std::ssize(shape) + std::ssize(axes));
  std::ranges::sort(axes);
  for (int64_t axis : axes) {
    shape.insert(shape.begin() + axis, 1);
  }
  return emitReshape(in, shape);
}

}  // namespace

std::vector<Converter> shapeConverters() {
  return {
      {"Constant", 0, [](NodeImport& in) { return Results{in.emitConstant(constantValue(in))}; }},
      {"ConstantOfShape", 1, convertConstantOfShape},
      {"Range", 3, convertRange},
      {"Shape", 1, convertShape},
      {"Size", 1, convertSize},
      {"Reshape", 2, convertReshape},
      {"Flatten", 1, convertFlatten},
      {"Squeeze", 2, convertSqueeze},
      {"Unsqueeze", 2, convertUnsqueeze},
  };
}

}  // namespace hone::onnx_import
