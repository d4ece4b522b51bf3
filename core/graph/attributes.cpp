#include "graph/attributes.h"

#include <algorithm>

#include "expr/symbol.h"
#include "support/error.h"

namespace hone {
namespace {

template <typename Value>
const Value& valueOf(const Attributes& attributes, const std::string& name) {
  const auto found = attributes.find(name);
  if (found == attributes.end() || !std::holds_alternative<Value>(found->second)) {
    throw InternalError("the attribute '{}' is missing or has the wrong type", name);
  }
  return std::get<Value>(found->second);
}

}  // namespace

int64_t integerOf(const Attributes& attributes, const std::string& name) {
  return valueOf<int64_t>(attributes, name);
}

double realOf(const Attributes& attributes, const std::string& name) {
  return valueOf<double>(attributes, name);
}

const std::string& textOf(const Attributes& attributes, const std::string& name) {
  return valueOf<std::string>(attributes, name);
}

const Integers& integersOf(const Attributes& attributes, const std::string& name) {
  return valueOf<Integers>(attributes, name);
}

Attribute dimensionsAttribute(const Shape& dimensions) {
  const bool areIntegers = std::ranges::all_of(
      dimensions, [](const Expr& item) { return item->op == Op::Const && item->type == DType::Int64; });
  return areIntegers ? Attribute(fixedExtents(dimensions)) : Attribute(dimensions);
}

Shape dimensionsOf(const Attributes& attributes, const std::string& name) {
  const auto found = attributes.find(name);
  const Shape* dimensions = found == attributes.end() ? nullptr : std::get_if<Shape>(&found->second);
  return dimensions != nullptr ? *dimensions : shapeOf(integersOf(attributes, name));
}

bool dependsOnSymbols(const Node& node) {
  return hasSymbols(node.type.shape) || std::ranges::any_of(node.attributes, [](const auto& attribute) {
           const Shape* dimensions = std::get_if<Shape>(&attribute.second);
           return dimensions != nullptr && hasSymbols(*dimensions);
         });
}

Attribute elementAttribute(const Tensor& tensor, int64_t index) {
  const Scalar element = tensor.at(index);
  return isFloat(tensor.type().dtype) ? Attribute(element.real) : Attribute(element.integer);
}

Expr elementOf(const Attributes& attributes, const std::string& name, DType type) {
  if (attributes.contains(name) && std::holds_alternative<Shape>(attributes.at(name))) {
    return cast(type, dimensionsOf(attributes, name).at(0));
  }
  if (attributes.contains(name) && std::holds_alternative<int64_t>(attributes.at(name))) {
    return constant(type, convert({.integer = integerOf(attributes, name)}, DType::Int64, type));
  }
  return constant(type, realOf(attributes, name));
}

}  // namespace hone
