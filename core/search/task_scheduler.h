#pragma once

#include <optional>
#include <span>

#include "search/task.h"

namespace hone {

size_t roundsWithoutGain(const TuningTask& task);  // Its latest ones.
double secondsOfAll(std::span<const TuningTask> tasks);

// The seconds that the task's next round may take off the model's time.
double expectedGain(const TuningTask& task, std::span<const TuningTask> tasks);

// What is left to gain, as shares of the tasks' time.
struct Prospects {
  double expectedShare = 0;            // From one more round of each.
  std::optional<double> largestShare;  // If each reached the machine's limits; unset if those are unknown.
};

Prospects prospectsOf(std::span<const TuningTask> tasks);

// The task whose next round is expected to cut the model's time most, as in Ansor's gradient scheduler. Unset
// once every task is exhausted.
std::optional<size_t> pickTask(std::span<const TuningTask> tasks);

}  // namespace hone
