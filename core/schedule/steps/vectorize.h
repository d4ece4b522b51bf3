#pragma once

#include "schedule/steps/edits.h"

namespace hone {

// Runs a loop in vectors.
struct VectorizeStep {
  static constexpr StepKind kKind{.verb = "vectorize", .usage = "STAGE LOOP", .takesUpdate = true};

  std::string stage;
  std::string loop;

  static VectorizeStep read(OperandReader& in) { return {in.word(), in.word()}; }
  Words operands() const { return {stage, loop}; }

  Touched apply(ScheduleState& state) const {
    unmarkedLoop(state.scheduleOf(stage), loop).kind = LoopKind::Vectorized;
    return {.subject = stage, .loops = {loop}};
  }
};

}  // namespace hone
