#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Puts loops in this order, in the places that they held.
struct ReorderStep {
  static constexpr StepKind kKind{.verb = "reorder", .usage = "STAGE LOOP...", .takesUpdate = true};

  std::string stage;
  Words loops;

  static ReorderStep read(OperandReader& in) { return {in.word(), in.rest()}; }
  Words operands() const { return Words{stage} + loops; }
  Touched apply(ScheduleState& state) const;
};

}  // namespace hone
