// Operators that read no data: all they need is in their attributes.

#include "ops/operator.h"

namespace hone {
namespace {

DType resultType(const Call& call) { return dtypeNamed(call.text("dtype")).value(); }

// Any small tensor that follows from dimensions: "extents" are its elements, and "shape" is optional.
Operand defineShape(const Call& call) {
  const Shape elements = call.dimensions("extents");
  const Shape shape = call.attributes.contains("shape") ? call.dimensions("shape") : Shape{elements.size()};
  const std::vector<Axis> axes = plainAxes(shape);
  const Expr position = flatIndex(indicesOf(axes), shape);
  Expr body = elements.empty() ? 0 : constant(elements[0]->type, Scalar{});
  for (size_t i = 0; i < elements.size(); ++i) {
    body = select(equal(position, i), elements[i], body);
  }
  return call.stages.add("shape", axes, body);
}

Operand defineFill(const Call& call) {
  return call.stages.add("fill", plainAxes(call.dimensions("shape")),
                         elementOf(call.attributes, "value", resultType(call)));
}

Operand defineRange(const Call& call) {
  const DType type = resultType(call);
  const bool isOpen = std::holds_alternative<Shape>(call.attributes.at("count"));
  const std::vector<Axis> axes = plainAxes(isOpen ? call.dimensions("count") : Shape{call.integer("count")});
  const Expr offset = cast(type, axes[0].index()) * elementOf(call.attributes, "delta", type);
  return call.stages.add("range", axes, elementOf(call.attributes, "start", type) + offset);
}

}  // namespace

std::vector<Operator> generatorOperators() {
  return {
      {"Shape", Fusion::Movement, 0, 0, defineShape},
      {"ConstantOfShape", Fusion::Movement, 0, 0, defineFill},
      {"Range", Fusion::Movement, 0, 0, defineRange},
  };
}

}  // namespace hone
