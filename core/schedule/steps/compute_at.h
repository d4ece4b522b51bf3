#pragma once

#include "schedule/steps/edits.h"

namespace hone {

// Computes as much of a stage as one iteration of a later stage's loop needs, inside that loop.
struct ComputeAtStep {
  static constexpr StepKind kKind{.verb = "compute_at", .usage = "STAGE HOST LOOP"};

  std::string stage;
  Attachment place;

  static ComputeAtStep read(OperandReader& in) { return {in.word(), {in.word(), in.word()}}; }
  Words operands() const { return {stage, place.stage, place.loop}; }

  Touched apply(ScheduleState& state) const {
    detachedFor(state, stage, place).computedAt = place;
    return {.subject = stage, .buffers = {stage}, .place = place};
  }
};

}  // namespace hone
