#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Fetches the next iteration's copies in shared memory while a loop works on this one's.
struct DoubleBufferStep {
  static constexpr StepKind kKind{
      .verb = "double_buffer", .usage = "STAGE LOOP", .devices = StepKind::Devices::Gpu};

  std::string stage;
  std::string loop;

  static DoubleBufferStep read(OperandReader& in) { return {in.word(), in.word()}; }
  Words operands() const { return {stage, loop}; }

  Touched apply(ScheduleState& state) const {
    StageSchedule& schedule = state.scheduleOf(stage);
    schedule.doubleBufferedAt = schedule.loops[schedule.positionOf(loop)].name;
    return {.subject = stage, .loops = {loop}};
  }
};

}  // namespace hone
