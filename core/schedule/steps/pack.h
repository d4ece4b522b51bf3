#pragma once

#include "schedule/state.h"
#include "schedule/steps/layout.h"
#include "schedule/steps/operands.h"

namespace hone {

// Stores a weight with its dimensions in another order.
struct PackStep {
  static constexpr StepKind kKind{.verb = "pack", .usage = "WEIGHT DIMENSION[/STEP]..."};

  std::string weight;
  std::vector<DimensionLevel> levels;

  static PackStep read(OperandReader& in);
  Words operands() const;
  Touched apply(ScheduleState& state) const;
};

}  // namespace hone
