#include "expr/text.h"
#include "ops/operator.h"

namespace hone {
namespace {

// Inference only. The inputs are the data, then a scale, shift, mean and variance for each channel.
Operand defineBatchNormalization(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& input = call.inputs[0];
  require(input.rank() >= 2, "its input {} has no channel dimension", toText(input.type.shape));
  const std::vector<Axis> axes = call.stages.axesFor(input.type.shape);
  const auto statistic = [&](size_t position) {
    const Operand& operand = call.inputs[position];
    require(operand.type.shape == Shape{axes[1].extent}, "its input {} has the shape {}, for {} channels",
            position, toText(operand.type.shape), input.extent(1));
    return operand({axes[1].index()});
  };
  const Expr factor = statistic(1) / unary(Op::Sqrt, statistic(4) + call.element("epsilon"));
  return call.stages.add("batch_norm", axes, (input(indicesOf(axes)) - statistic(3)) * factor + statistic(2));
}

}  // namespace

// Not ElementWise, since its statistics do not broadcast from the last dimension.
std::vector<Operator> normalizationOperators() {
  return {{"BatchNormalization", Fusion::Movement, 5, 5, defineBatchNormalization}};
}

}  // namespace hone
