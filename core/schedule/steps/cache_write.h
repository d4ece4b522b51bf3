#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Accumulates in a private buffer across a reduction loop.
struct CacheWriteStep {
  static constexpr StepKind kKind{
      .verb = "cache_write", .usage = "STAGE LOOP", .devices = StepKind::Devices::Cpu};

  std::string stage;
  std::string loop;

  static CacheWriteStep read(OperandReader& in) { return {in.word(), in.word()}; }
  Words operands() const { return {stage, loop}; }

  Touched apply(ScheduleState& state) const {
    StageSchedule& schedule = state.scheduleOf(stage);
    schedule.accumulatedAt = schedule.loops[schedule.positionOf(loop)].name;
    return {.subject = stage, .buffers = {stage + ".local"}, .place = Attachment{stage, loop}};
  }
};

}  // namespace hone
