#include "driver/compile/task_sketches.h"

#include "driver/compile/partition.h"
#include "kernel/symbols.h"
#include "lower/lower.h"
#include "schedule/steps/fold_storage.h"
#include "schedule/steps/prefetch.h"
#include "support/error.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("schedule");

bool guessHolds(const Sketch& sketch, const Kernel& general) {
  try {
    lower(general, sketch.instantiate(sketch.guess));
    return true;
  } catch (const UserError& error) {
    kLog.debug("the sketch {} does not hold at every size: {}", sketch.name, error.what());
    return false;
  }
}

// These two steps rest on what is known of sizes, and no other step rests on them.
Sketch withoutFoldsAndPrefetches(Sketch sketch) {
  sketch.instantiate = [whole = sketch.instantiate](const Decisions& decisions) {
    Schedule schedule = whole(decisions);
    std::erase_if(schedule.steps, [](const Step& step) { return step.is<FoldStorageStep, PrefetchStep>(); });
    return schedule;
  };
  return sketch;
}

}  // namespace

std::vector<Sketch> withGeneralDefault(std::vector<Sketch> sketches, const Kernel& general) {
  if (symbolsOf(general).empty()) {
    return sketches;
  }
  for (; !sketches.empty(); sketches.erase(sketches.begin())) {
    if (guessHolds(sketches[0], general) ||
        guessHolds(sketches[0] = withoutFoldsAndPrefetches(sketches[0]), general)) {
      return sketches;
    }
  }
  return {{.name = "plain", .instantiate = [](const Decisions&) { return Schedule(); }}};
}

Schedule defaultScheduleOf(const Task& task, const Target& target) {
  const Sketch sketch =
      withGeneralDefault(deriveSketches(*task.kernel, targetFor(task, target)), *task.general)[0];
  return sketch.instantiate(sketch.guess);
}

}  // namespace hone
