#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Joins two neighbouring axes into one.
struct FuseStep {
  static constexpr StepKind kKind{.verb = "fuse", .usage = "STAGE AXIS AXIS"};

  std::string stage;
  std::string outerAxis;
  std::string innerAxis;

  static FuseStep read(OperandReader& in) { return {in.word(), in.word(), in.word()}; }
  Words operands() const { return {stage, outerAxis, innerAxis}; }
  Touched apply(ScheduleState& state) const;
};

}  // namespace hone
