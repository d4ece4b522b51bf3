#include "schedule/steps/narrow.h"

#include "support/require.h"

namespace hone {

Touched NarrowStep::apply(ScheduleState& state) const {
  const std::string obstacle = obstacleToNarrowing(state.kernel(), state.stage(stage), dot);
  require(obstacle.empty(), "{}", obstacle);
  require(!state.maskedTerms() || !state.maskedTerms()->reductions.contains(stage),
          "skip_masked has cut that sum short");
  state.narrow(stage, dot);
  return {.subject = stage, .rewriting = Touched::Rewriting::Replaced};
}

}  // namespace hone
