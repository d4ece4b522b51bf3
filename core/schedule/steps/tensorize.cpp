#include "schedule/steps/tensorize.h"

#include "schedule/algorithms/tensorize.h"
#include "support/require.h"

namespace hone {

TensorizeStep TensorizeStep::read(OperandReader& in) {
  return {in.word(), in.dot(), in.left() != 0 ? in.word() : ""};
}

Words TensorizeStep::operands() const {
  return Words{stage, std::string(spellingOf(dot))} + Words(axis.empty() ? 0 : 1, axis);
}

Touched TensorizeStep::apply(ScheduleState& state) const {
  const auto product = matchIntegerProduct(state.kernel(), state.stage(stage));
  require(product.has_value(),
          "it needs a sum of i32(data) * i32(weight), with u8 data and constant i8 or i16 weights");
  const std::string obstacle = obstacleTo(*product, dot, axis);
  require(obstacle.empty(), "{}", obstacle);
  state.replaceKernel(tensorized(state.kernel(), *product, dot, axis));
  return {.subject = stage, .rewriting = Touched::Rewriting::Replaced};
}

}  // namespace hone
