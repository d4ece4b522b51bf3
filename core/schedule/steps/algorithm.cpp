#include "schedule/steps/steps.h"
#include "schedule/winograd.h"
#include "support/error.h"

namespace hone {

void applyAlgorithm(ScheduleState& state, Operands operands) {
  if (operands[1] != "winograd") {
    throw UserError("there is no algorithm '{}'; the only one is winograd", operands[1]);
  }
  const int64_t tileSize = numberOperand(operands[2], 0);
  if (tileSize != 2 && tileSize != 4 && tileSize != 6) {
    throw UserError("Winograd's tile size must be 2, 4 or 6");
  }
  const auto convolution = matchWinograd(state.kernel(), state.stage(operands[0]));
  if (!convolution) {
    throw UserError(
        "Winograd needs a dense, channels-last 3x3 f32 convolution with stride 1 and constant weights, and "
        "the "
        "stages between it and the output inlined first");
  }
  state.replaceKernel(rewriteAsWinograd(state.kernel(), *convolution, static_cast<int>(tileSize)));
}

}  // namespace hone
