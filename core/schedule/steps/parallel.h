#pragma once

#include "schedule/steps/edits.h"

namespace hone {

// Shares loops among threads.
struct ParallelStep {
  static constexpr StepKind kKind{
      .verb = "parallel", .usage = "STAGE LOOP...", .devices = StepKind::Devices::Cpu, .takesUpdate = true};

  std::string stage;
  Words loops;

  static ParallelStep read(OperandReader& in) { return {in.word(), in.rest()}; }
  Words operands() const { return Words{stage} + loops; }

  Touched apply(ScheduleState& state) const {
    for (const std::string& loop : loops) {
      unmarkedLoop(state.scheduleOf(stage), loop).isParallel = true;
    }
    return {.subject = stage, .loops = loops};
  }
};

}  // namespace hone
