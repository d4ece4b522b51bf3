#pragma once

#include <algorithm>

#include "schedule/state.h"
#include "schedule/steps/operands.h"
#include "support/require.h"

namespace hone {

// Fetches what an unrolled tile of a stage reads of an input, while the loop before that tile runs.
struct PrefetchTileStep {
  static constexpr StepKind kKind{
      .verb = "prefetch_tile", .usage = "STAGE INPUT", .devices = StepKind::Devices::Cpu};

  std::string stage;
  std::string input;

  static PrefetchTileStep read(OperandReader& in) { return {in.word(), in.word()}; }
  Words operands() const { return {stage, input}; }

  Touched apply(ScheduleState& state) const {
    require(state.kernel().findParameter(input) != nullptr &&
                std::ranges::count(state.kernel().readersOf(input), &state.stage(stage)) != 0,
            "'{}' reads no input '{}'", stage, input);
    state.scheduleOf(stage).prefetchedTiles.push_back(input);
    return {.subject = stage, .prefetched = input};
  }
};

}  // namespace hone
