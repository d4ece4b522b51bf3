#pragma once

#include "schedule/steps/edits.h"

namespace hone {

// Makes a stage share a later one's loops, from the outermost down to that place.
struct FuseLoopsStep {
  static constexpr StepKind kKind{
      .verb = "fuse_loops", .usage = "STAGE HOST LOOP", .devices = StepKind::Devices::Cpu};

  std::string stage;
  Attachment place;

  static FuseLoopsStep read(OperandReader& in) { return {in.word(), {in.word(), in.word()}}; }
  Words operands() const { return {stage, place.stage, place.loop}; }

  Touched apply(ScheduleState& state) const {
    detachedFor(state, stage, place).fusedWith = place;
    return {.subject = stage, .buffers = {stage}, .place = place};
  }
};

}  // namespace hone
