#include "search/task_scheduler.h"

#include <algorithm>
#include <limits>

namespace hone {
namespace {

constexpr size_t kRecentRounds = 3;
constexpr double kRecentGainWeight = 0.5;

// Seconds off the model's time: a blend of what recent rounds gained, and of the hope that the time falls
// in inverse proportion to the rounds spent.
double expectedGain(const TuningTask& task) {
  if (!task.champion) {
    return std::numeric_limits<double>::infinity();  // It has no working schedule yet.
  }
  const std::vector<double>& history = task.history;
  double recent = 0;
  if (history.size() > 1) {
    const size_t span = std::min(kRecentRounds, history.size() - 1);
    recent =
        std::max(0.0, history[history.size() - 1 - span] / history.back() - 1) / static_cast<double>(span);
  }
  const double hoped = 1.0 / static_cast<double>(history.size() + 1);
  return task.weightedSeconds() * (kRecentGainWeight * recent + (1 - kRecentGainWeight) * hoped);
}

}  // namespace

std::optional<size_t> pickTask(std::span<const TuningTask> tasks) {
  std::optional<size_t> best;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (!tasks[i].isExhausted && (!best || expectedGain(tasks[i]) > expectedGain(tasks[*best]))) {
      best = i;
    }
  }
  return best;
}

}  // namespace hone
