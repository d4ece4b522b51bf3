#pragma once

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Rounds the two factors of a sum as its precision allows, and sums them by a dot product.
struct NarrowStep {
  static constexpr StepKind kKind{.verb = "narrow", .usage = "STAGE DOT", .devices = StepKind::Devices::Cpu};

  std::string stage;
  Op dot = Op::DotShorts;

  static NarrowStep read(OperandReader& in) { return {in.word(), in.dot()}; }
  Words operands() const { return {stage, std::string(spellingOf(dot))}; }
  Touched apply(ScheduleState& state) const;
};

}  // namespace hone
