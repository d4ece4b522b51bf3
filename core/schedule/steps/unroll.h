#pragma once

#include "schedule/steps/edits.h"

namespace hone {

// Unrolls loops completely.
struct UnrollStep {
  static constexpr StepKind kKind{.verb = "unroll", .usage = "STAGE LOOP...", .takesUpdate = true};

  std::string stage;
  Words loops;

  static UnrollStep read(OperandReader& in) { return {in.word(), in.rest()}; }
  Words operands() const { return Words{stage} + loops; }

  Touched apply(ScheduleState& state) const {
    for (const std::string& loop : loops) {
      unmarkedLoop(state.scheduleOf(stage), loop).kind = LoopKind::Unrolled;
    }
    return {.subject = stage, .loops = loops};
  }
};

}  // namespace hone
