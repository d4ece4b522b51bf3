#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Sums bytes by a dot product.
struct TensorizeStep {
  static constexpr StepKind kKind{.verb = "tensorize", .usage = "STAGE DOT [AXIS]"};

  std::string stage;
  Op dot = Op::DotBytes;
  std::string axis;  // Empty: each dot product has one term.

  static TensorizeStep read(OperandReader& in);
  Words operands() const;
  Touched apply(ScheduleState& state) const;
};

}  // namespace hone
