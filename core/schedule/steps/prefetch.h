#pragma once

#include <algorithm>
#include <optional>

#include "schedule/state.h"
#include "schedule/steps/operands.h"
#include "support/require.h"

namespace hone {

// Fetches ahead of a stage's reads of a tensor.
struct PrefetchStep {
  static constexpr StepKind kKind{
      .verb = "prefetch", .usage = "STAGE TENSOR [LINES]", .devices = StepKind::Devices::Cpu};

  std::string stage;
  std::string tensor;
  std::optional<int64_t> lines;  // Unset: the next block.

  static PrefetchStep read(OperandReader& in) {
    return {in.word(), in.word(), in.left() != 0 ? std::optional(in.number()) : std::nullopt};
  }
  Words operands() const {
    return lines ? Words{stage, tensor, std::to_string(*lines)} : Words{stage, tensor};
  }

  Touched apply(ScheduleState& state) const {
    require(std::ranges::count(state.kernel().readersOf(tensor), &state.stage(stage)) != 0,
            "'{}' does not read '{}'", stage, tensor);
    state.scheduleOf(stage).prefetched.push_back({tensor, lines ? checkedSize(*lines) : 0});
    return {.subject = stage, .prefetched = tensor};
  }
};

}  // namespace hone
