#include "schedule/steps/narrow.h"

#include "support/require.h"

namespace hone {

Touched NarrowStep::apply(ScheduleState& state) const {
  const std::string obstacle = obstacleToNarrowing(state.kernel(), state.stage(stage), dot);
  require(obstacle.empty(), "{}", obstacle);
  state.narrow(stage, dot);
  return {.subject = stage, .rewriting = Touched::Rewriting::Replaced};
}

}  // namespace hone
