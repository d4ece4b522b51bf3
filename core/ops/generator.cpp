// Operators that read no data: all they need is in their attributes.

#include "ops/operator.h"

namespace hone {
namespace {

DType resultType(const Call& call) { return dtypeNamed(call.text("dtype")).value(); }

Operand defineShape(const Call& call) {
  const Integers& extents = call.integers("extents");
  const std::vector<Axis> axes = plainAxes({extents.size()});
  Expr body = 0;
  for (size_t d = 0; d < extents.size(); ++d) {
    body = select(equal(axes[0].index(), d), extents[d], body);
  }
  return call.stages.add("shape", axes, body);
}

Operand defineFill(const Call& call) {
  return call.stages.add("fill", plainAxes(shapeOf(call.integers("shape"))),
                         elementOf(call.attributes, "value", resultType(call)));
}

Operand defineRange(const Call& call) {
  const DType type = resultType(call);
  const std::vector<Axis> axes = plainAxes({call.integer("count")});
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
