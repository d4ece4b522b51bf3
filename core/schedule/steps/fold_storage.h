#pragma once

#include "schedule/steps/edits.h"
#include "support/require.h"

namespace hone {

// Keeps the last few slices along an axis in a ring buffer.
struct FoldStorageStep {
  static constexpr StepKind kKind{
      .verb = "fold_storage", .usage = "STAGE AXIS", .devices = StepKind::Devices::Cpu};

  std::string stage;
  std::string axis;

  static FoldStorageStep read(OperandReader& in) { return {in.word(), in.word()}; }
  Words operands() const { return {stage, axis}; }

  Touched apply(ScheduleState& state) const {
    const size_t position = positionOfAxis(state.stage(stage), axis);
    require(position < state.stage(stage).axes.size(), "'{}' is a reduction axis, which has no storage",
            axis);
    state.scheduleOf(stage).foldedAxis = position;
    return {.subject = stage, .buffers = {stage}};
  }
};

}  // namespace hone
