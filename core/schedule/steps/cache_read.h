#pragma once

#include "schedule/state.h"
#include "schedule/steps/layout.h"
#include "schedule/steps/operands.h"

namespace hone {

// Copies what a stage reads of a tensor into a new stage, which is laid out by the reader's axes.
struct CacheReadStep {
  static constexpr StepKind kKind{.verb = "cache_read", .usage = "STAGE TENSOR AXIS[/STEP]..."};

  std::string stage;
  std::string tensor;
  std::vector<AxisLevel> levels;

  static CacheReadStep read(OperandReader& in);
  Words operands() const;
  Touched apply(ScheduleState& state) const;
};

// The stage's one unguarded read of the tensor, which can be copied; null if there is none.
Expr copyableRead(const Stage& stage, std::string_view tensor);

}  // namespace hone
