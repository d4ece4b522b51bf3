#pragma once

#include "schedule/steps/edits.h"
#include "support/require.h"

namespace hone {

// Gives loops to a GPU's blocks or threads. A schedule with such a step is for a GPU.
struct BindStep {
  static constexpr StepKind kKind{
      .verb = "bind", .usage = "STAGE block|thread LOOP...", .devices = StepKind::Devices::Gpu};

  std::string stage;
  Binding binding = Binding::Block;
  Words loops;

  static BindStep read(OperandReader& in) {
    const std::string stage = in.word();
    const std::string level = in.word();
    require(level == "block" || level == "thread", "loops are bound to 'block' or to 'thread', not to '{}'",
            level);
    return {stage, level == "block" ? Binding::Block : Binding::Thread, in.left() != 0 ? in.rest() : Words{}};
  }
  Words operands() const { return Words{stage, binding == Binding::Block ? "block" : "thread"} + loops; }

  Touched apply(ScheduleState& state) const {
    StageSchedule& schedule = state.scheduleOf(stage);
    for (const std::string& loop : loops) {
      unmarkedLoop(schedule, loop).binding = binding;
    }
    return {.subject = stage, .loops = loops};
  }
};

}  // namespace hone
