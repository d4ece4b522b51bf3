#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Cuts an axis into tiles.
struct SplitStep {
  static constexpr StepKind kKind{.verb = "split", .usage = "STAGE AXIS SIZE...", .takesUpdate = true};

  std::string stage;
  std::string axis;
  std::vector<int64_t> sizes;  // Outermost first.

  Words loops() const;  // Those that it makes: "x.0", "x.1" and so on.

  static SplitStep read(OperandReader& in);
  Words operands() const;
  Touched apply(ScheduleState& state) const;
};

}  // namespace hone
