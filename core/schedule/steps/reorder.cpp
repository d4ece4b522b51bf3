#include "schedule/steps/reorder.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace hone {

Touched ReorderStep::apply(ScheduleState& state) const {
  StageSchedule& schedule = state.scheduleOf(stage);
  std::vector<size_t> sources;
  for (const std::string& name : loops) {
    sources.push_back(schedule.positionOf(name));
  }
  std::vector<size_t> places = sources;
  std::ranges::sort(places);
  if (std::ranges::adjacent_find(places) != places.end()) {
    throw UserError("a loop is named twice");
  }
  std::vector<size_t> order(schedule.loops.size());
  std::iota(order.begin(), order.end(), 0);
  for (size_t i = 0; i < places.size(); ++i) {
    order[places[i]] = sources[i];
  }
  std::vector<Loop> reordered;
  for (size_t source : order) {
    const Loop& loop = schedule.loops[source];
    for (size_t outer = 0; outer < reordered.size(); ++outer) {
      if (reordered[outer].axis == loop.axis && order[outer] > source) {
        throw UserError("'{}' walks a tile of '{}', so it must stay inside it", reordered[outer].name,
                        loop.name);
      }
    }
    reordered.push_back(loop);
  }
  schedule.loops = std::move(reordered);
  return {.subject = stage, .loops = loops};
}

}  // namespace hone
