// Operators that make constants, read shapes or only change them.

#include <algorithm>
#include <cmath>

#include "import/onnx/converter.h"
#include "support/arithmetic.h"

namespace hone::onnx_import {
namespace {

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

Results emitFill(NodeImport& in, const Integers& shape, DType type, const Attribute& value) {
  return {
      in.emit("ConstantOfShape", {{"shape", shape}, {"dtype", std::string(nameOf(type))}, {"value", value}})};
}

Results convertConstantOfShape(NodeImport& in) {
  const std::optional<Tensor> value = in.tensor("value");
  if (!value) {
    return emitFill(in, in.integers(0, "shape"), DType::Float32, 0.0);
  }
  require(value->type().elementCount() == 1, "its value must be one element, not {}", toText(value->type()));
  return emitFill(in, in.integers(0, "shape"), value->type().dtype, elementAttribute(*value));
}

Results convertRange(NodeImport& in) {
  in.ignore({"stash_type"});  // It concerns 16-bit floats.
  const DType type = in.type().dtype;
  require(type != DType::Bool && in.type(1).dtype == type && in.type(2).dtype == type,
          "its operands must be numbers of one type");
  const Attribute start = in.scalar(0, "start");
  const Attribute limit = in.scalar(1, "limit");
  const Attribute delta = in.scalar(2, "delta");
  const auto number = [&](const Attribute& value) {
    return isFloat(type) ? std::get<double>(value) : static_cast<long double>(std::get<int64_t>(value));
  };
  require(number(delta) != 0, "its delta is 0");
  const double count = std::ceil(static_cast<double>((number(limit) - number(start)) / number(delta)));
  require(count <= kMaxElements, "it has {} elements, and the limit is {}", count, kMaxElements);
  return {in.emit("Range", {{"start", start},
                            {"delta", delta},
                            {"count", static_cast<int64_t>(std::max(count, 0.0))},
                            {"dtype", std::string(nameOf(type))}})};
}

Results convertShape(NodeImport& in) {
  const Integers extents = in.type().extents();
  const int64_t rank = std::ssize(extents);
  const auto position = [&](int64_t axis) {
    return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const int64_t start = position(in.integer("start", 0));
  const int64_t end = std::max(start, position(in.integer("end", rank)));
  return {in.emit("Shape", {{"extents", Integers(extents.begin() + start, extents.begin() + end)}})};
}

Results emitReshape(NodeImport& in, const Integers& shape) {
  return {in.emit(kReshapeOp, {{"shape", shape}})};
}

Results convertReshape(NodeImport& in) {
  const TensorType& input = in.type();
  Integers shape = in.integers(1, "shape");
  const std::string asked = toText(Attribute(shape));
  if (in.integer("allowzero", 0) == 0) {
    for (int d = 0; d < std::ssize(shape); ++d) {
      if (shape[d] == 0) {
        require(d < input.rank(), "the shape {} copies a dimension that {} lacks", asked, toText(input));
        shape[d] = fixedExtent(input.shape[d]);
      }
    }
  }
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    checkExtents(shape);
    const int64_t rest = product(shape);
    require(rest != 0 && input.elementCount() % rest == 0, "it cannot reshape {} to {}", toText(input),
            asked);
    *open = input.elementCount() / rest;
  }
  return emitReshape(in, shape);
}

Results convertFlatten(NodeImport& in) {
  const Integers extents = in.type().extents();
  const int64_t given = in.integer("axis", 1);
  const int64_t axis = given == std::ssize(extents) ? given : normalizeAxis(given, std::ssize(extents));
  return emitReshape(in,
                     {product(std::span(extents).first(axis)), product(std::span(extents).subspan(axis))});
}

Results convertSqueeze(NodeImport& in) {
  const Integers extents = in.type().extents();
  const Integers axes =
      normalizeAxes(in.attributeOrInput("axes", 1).value_or(Integers{}), std::ssize(extents));
  Integers shape;
  for (int64_t d = 0; d < std::ssize(extents); ++d) {
    if (axes.empty() ? extents[d] == 1 : std::ranges::count(axes, d) != 0) {
      require(extents[d] == 1, "axis {} of {} is not 1", d, toText(in.type()));
    } else {
      shape.push_back(extents[d]);
    }
  }
  return emitReshape(in, shape);
}

Results convertUnsqueeze(NodeImport& in) {
  Integers shape = in.type().extents();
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
      {"Size", 1, [](NodeImport& in) { return emitFill(in, {}, DType::Int64, in.type().elementCount()); }},
      {"Reshape", 2, convertReshape},
      {"Flatten", 1, convertFlatten},
      {"Squeeze", 2, convertSqueeze},
      {"Unsqueeze", 2, convertUnsqueeze},
  };
}

}  // namespace hone::onnx_import
