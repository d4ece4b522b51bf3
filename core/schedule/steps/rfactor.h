#pragma once

#include <optional>

#include "schedule/state.h"
#include "schedule/steps/operands.h"

namespace hone {

// Divides a reduction, by a new stage with a partial result for each block and lane.
struct RfactorStep {
  static constexpr StepKind kKind{.verb = "rfactor", .usage = "STAGE AXIS [BLOCK] LANES"};

  std::string stage;
  std::string axisName;
  std::optional<int64_t> blockSize;  // Unset: the whole axis.
  int64_t lanes = 1;

  static RfactorStep read(OperandReader& in) {
    return {in.word(), in.word(), in.left() > 1 ? std::optional(in.number()) : std::nullopt, in.number()};
  }
  Words operands() const {
    return Words{stage, axisName} + (blockSize ? Words{std::to_string(*blockSize)} : Words{}) +
           Words{std::to_string(lanes)};
  }
  Touched apply(ScheduleState& state) const;
};

}  // namespace hone
