#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Gives a stage loops of its own again.
struct FissionStep {
  static constexpr StepKind kKind{.verb = "fission", .usage = "STAGE"};

  std::string stage;

  static FissionStep read(OperandReader& in) { return {in.word()}; }
  Words operands() const { return {stage}; }

  Touched apply(ScheduleState& state) const {
    state.scheduleOf(stage).detach();
    return {.subject = stage};
  }
};

}  // namespace hone
