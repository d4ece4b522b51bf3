#include "driver/tune/try_schedule.h"

#include <algorithm>

#include "driver/compile/task_sketches.h"
#include "driver/tune/measuring.h"
#include "lower/lower.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr TimingEffort kEffort{.minPasses = 3, .maxPasses = 200, .seconds = 0.5};

}  // namespace

TryResult trySchedule(const Model& model, size_t task, const Schedule& schedule, const TryOptions& options,
                      const Progress& progress) {
  const Kernel& kernel = *model.tasks.at(task).general;
  lower(kernel, schedule, options.target);
  WorkerMeasurer measurer = measurerFor(model, options.target, options.threads, options.worker, {},
                                        [&] { return progress.stop.stop_requested(); });

  // Equal schedules are timed once, so that noise cannot make one seem faster than itself.
  std::vector<Schedule> entrants;
  double passSeconds = 0;
  const auto placeOf = [&](const Schedule& entrant) {
    return std::ranges::find(entrants, entrant) - entrants.begin();
  };
  const auto enter = [&](const Schedule& entrant) {
    if (placeOf(entrant) < std::ssize(entrants)) {
      return Measurement();
    }
    progress.update("Checking", 0.2 * static_cast<double>(entrants.size()));
    // Nothing is expected of its time: a schedule that is being learnt on may fairly be very slow.
    Measurement checked = measurer.build(kernel, entrant);
    checked = checked.failed() ? checked : measurer.check(kernel, entrant, std::nullopt);
    if (!checked.failed()) {
      entrants.push_back(entrant);
      passSeconds += checked.seconds.front();
    }
    return checked;
  };
  if (const Measurement own = enter(schedule); own.failed()) {
    return {own.failure, own.detail};
  }
  const Schedule byDefault = defaultScheduleOf(model.tasks[task], options.target);
  if (const Measurement checked = enter(byDefault); checked.failed()) {
    throw InternalError("the default schedule failed its check: {}", checked.detail);
  }
  const bool hasRival = options.rival && !enter(*options.rival).failed();

  progress.update("Timing", 0.6);
  const Measurement timed = measurer.time(kernel, entrants, kEffort, passSeconds);
  if (timed.failed()) {
    return {timed.failure, timed.detail};
  }
  return {.seconds = timed.seconds.front(),
          .defaultSeconds = timed.seconds.at(placeOf(byDefault)),
          .rivalSeconds = hasRival ? std::optional(timed.seconds.at(placeOf(*options.rival))) : std::nullopt};
}

}  // namespace hone
