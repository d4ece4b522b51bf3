#include <algorithm>

#include "schedule/state.h"
#include "support/error.h"

namespace hone {
namespace {

// Whether `stage` runs only inside the loop `place`.
bool runsInside(const ScheduleState& state, const std::string& stage, const Attachment& place) {
  const std::optional<Attachment>& own = state.scheduleOf(stage).computedAt;
  if (stage == place.stage || !own) {
    return stage == place.stage;
  }
  const StageSchedule& host = state.scheduleOf(own->stage);
  return own->stage == place.stage ? host.positionOf(own->loop) >= host.positionOf(place.loop)
                                   : runsInside(state, own->stage, place);
}

void checkAttachment(const ScheduleState& state, const Stage& stage, const Attachment& place,
                     const std::set<std::string>& precomputed) {
  if (precomputed.contains(stage.name)) {
    throw UserError("it depends only on weights, so it is computed at compile time and has no place");
  }
  const StageSchedule& host = state.scheduleOf(place.stage);
  if (host.loops[host.positionOf(place.loop)].kind == LoopKind::Vectorized) {
    throw UserError("it cannot be computed inside the vectorized loop '{}'", place.loop);
  }
  for (const Stage* reader : state.kernel().readersOf(stage.name)) {
    if (!runsInside(state, reader->name, place)) {
      throw UserError("it is computed inside loop '{}' of '{}', but '{}' reads it outside that loop",
                      place.loop, place.stage, reader->name);
    }
  }
}

void checkLoops(const Stage& stage, const StageSchedule& schedule) {
  for (size_t position = 0; position < schedule.loops.size(); ++position) {
    const Loop& loop = schedule.loops[position];
    if (loop.kind == LoopKind::Vectorized && position + 1 != schedule.loops.size()) {
      throw UserError("the vectorized loop '{}' must be the innermost", loop.name);
    }
    if (loop.isParallel &&
        (schedule.computedAt || (position > 0 && !schedule.loops[position - 1].isParallel))) {
      throw UserError("the parallel loop '{}' lies inside a loop that is not parallel, or another stage's",
                      loop.name);
    }
  }
  if (schedule.accumulatedAt &&
      schedule.loops[schedule.positionOf(*schedule.accumulatedAt)].axis < stage.axes.size()) {
    throw UserError("cache_write needs a reduction loop, and '{}' is not one", *schedule.accumulatedAt);
  }
}

}  // namespace

void checkLegality(const ScheduleState& state) {
  const std::set<std::string> precomputed = compileTimeTensors(state.kernel());
  for (const Stage& stage : state.kernel().stages) {
    const StageSchedule& schedule = state.scheduleOf(stage.name);
    try {
      checkLoops(stage, schedule);
      if (schedule.computedAt) {
        checkAttachment(state, stage, *schedule.computedAt, precomputed);
      }
    } catch (const UserError& error) {
      throw UserError("stage '{}': {}", stage.name, error.what());
    }
  }
}

}  // namespace hone
