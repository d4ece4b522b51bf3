#include "schedule/steps/edits.h"

#include <algorithm>

#include "support/require.h"

namespace hone {
namespace {

bool isMarked(const Loop& loop) {
  return loop.isParallel || loop.kind != LoopKind::Serial || loop.binding != Binding::None;
}

}  // namespace

size_t positionOfAxis(const Stage& stage, std::string_view name) {
  std::string names;
  for (size_t position = 0; const Axis& axis : stage.allAxes()) {
    if (axis.name == name) {
      return position;
    }
    names += (position++ == 0 ? "" : ", ") + axis.name;
  }
  throw UserError("there is no axis '{}'; the stage has: {}", name, names);
}

Loop& unmarkedLoop(StageSchedule& schedule, const std::string& name) {
  Loop& loop = schedule.loops[schedule.positionOf(name)];
  require(!isMarked(loop), "'{}' is already parallel, bound, unrolled or vectorized", name);
  return loop;
}

StageSchedule& detachedFor(ScheduleState& state, const std::string& stage, const Attachment& place) {
  require(&state.stage(stage) < &state.stage(place.stage), "a stage can be computed only inside a later one");
  state.scheduleOf(place.stage).positionOf(place.loop);
  StageSchedule& schedule = state.scheduleOf(stage);
  schedule.detach();
  return schedule;
}

void requirePlainLoops(const ScheduleState& state, const Stage& stage) {
  const StageSchedule& schedule = state.scheduleOf(stage.name);
  bool isPlain = !schedule.computedAt && !schedule.fusedWith && !schedule.accumulatedAt &&
                 !schedule.foldedAxis && schedule.prefetched.empty() && schedule.prefetchedTiles.empty() &&
                 !schedule.hasEpilogue;
  for (size_t position = 0; const Loop& loop : schedule.loops) {
    isPlain &= loop.axis == position++ && !isMarked(loop);
  }
  require(isPlain, "this step must come before those on the loops of '{}'", stage.name);
}

std::string freshAxisName(const Stage& stage, std::string name) {
  while (std::ranges::count(stage.allAxes(), name, &Axis::name) != 0) {
    name += '_';
  }
  return name;
}

}  // namespace hone
