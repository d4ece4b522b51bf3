#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Computes a reduction's reader from its accumulators.
struct EpilogueStep {
  static constexpr StepKind kKind{.verb = "epilogue", .usage = "STAGE", .devices = StepKind::Devices::Gpu};

  std::string stage;

  static EpilogueStep read(OperandReader& in) { return {in.word()}; }
  Words operands() const { return {stage}; }

  Touched apply(ScheduleState& state) const {
    state.scheduleOf(stage).hasEpilogue = true;
    return {.subject = stage, .buffers = {stage + ".local"}};
  }
};

}  // namespace hone
