#include "ops/half_precision.h"

namespace hone {
namespace {

Operand addCast(StageBuilder& stages, const std::string& stem, const Operand& operand, DType type) {
  const std::vector<Axis> axes = stages.axesFor(operand.type.shape);
  return stages.add(stem, axes, cast(type, operand(indicesOf(axes))));
}

}  // namespace

Operand defineWidened(const Operator& op, const Call& call) {
  if (op.fusion != Fusion::Anchor || call.inputs.empty() || call.inputs[0].dtype() != DType::Float16) {
    return op.define(call);
  }
  Call wide = call;
  for (Operand& input : wide.inputs) {
    if (input.dtype() == DType::Float16) {
      input = addCast(call.stages, "wide", input, DType::Float32);
    }
  }
  const Operand result = op.define(wide);
  return result.dtype() == DType::Float32 ? addCast(call.stages, "narrow", result, DType::Float16) : result;
}

}  // namespace hone
