#pragma once

#include "schedule/algorithms/winograd.h"
#include "schedule/state.h"
#include "schedule/steps/operands.h"
#include "support/require.h"

namespace hone {

// Computes a convolution by Winograd's algorithm.
struct AlgorithmStep {
  static constexpr StepKind kKind{.verb = "algorithm", .usage = "STAGE winograd SIZE"};

  std::string stage;
  int64_t tileSize = 0;

  static AlgorithmStep read(OperandReader& in) {
    const std::string stage = in.word();
    const std::string name = in.word();
    require(name == "winograd", "there is no algorithm '{}'; the only one is winograd", name);
    return {stage, in.number()};
  }
  Words operands() const { return {stage, "winograd", std::to_string(tileSize)}; }

  Touched apply(ScheduleState& state) const {
    require(tileSize == 2 || tileSize == 4 || tileSize == 6, "Winograd's tile size must be 2, 4 or 6");
    const auto convolution = matchWinograd(state.kernel(), state.stage(stage));
    require(convolution.has_value(),
            "Winograd needs a dense, channels-last f32 convolution with overlapping windows and constant "
            "weights, and the stages between it and the output inlined first");
    state.useWinograd(*convolution, static_cast<int>(tileSize));
    return {.subject = stage, .rewriting = Touched::Rewriting::Replaced};
  }
};

}  // namespace hone
