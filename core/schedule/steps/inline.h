#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Substitutes a stage's formula into its readers.
struct InlineStep {
  static constexpr StepKind kKind{.verb = "inline", .usage = "STAGE"};

  std::string stage;

  static InlineStep read(OperandReader& in) { return {in.word()}; }
  Words operands() const { return {stage}; }
  Touched apply(ScheduleState& state) const;
};

}  // namespace hone
