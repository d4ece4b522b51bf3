#include "search/task_scheduler.h"

#include <algorithm>
#include <cmath>

namespace hone {
namespace {

// Ansor's constants.
constexpr size_t kRecentRounds = 3;
constexpr double kRecentGainWeight = 0.2;
constexpr double kPeerMargin = 2;

constexpr double kMaxPeerDistance = 8;

// How far the task is behind the best speed among similar tasks, as a share of its time.
double lagBehindPeers(const TuningTask& task, std::span<const TuningTask> tasks) {
  double bestSpeed = 0;
  for (const TuningTask& peer : tasks) {
    if (peer.champion && task.outline.distanceTo(peer.outline).value_or(INFINITY) <= kMaxPeerDistance) {
      bestSpeed = std::max(bestSpeed, peer.flops / peer.championSeconds());
    }
  }
  return bestSpeed > 0 ? 1 - kPeerMargin * task.flops / bestSpeed / task.championSeconds() : 0;
}

// Seconds off the model's time: a blend of what recent rounds gained, and of two hopes: that the time falls
// in inverse proportion to the rounds spent, and that the task catches up with its peers.
double expectedGain(const TuningTask& task, std::span<const TuningTask> tasks) {
  if (!task.champion) {
    return INFINITY;  // It has no working schedule yet.
  }
  const std::vector<double>& history = task.history;
  double recent = 0;
  if (history.size() > 1) {
    const size_t span = std::min(kRecentRounds, history.size() - 1);
    recent =
        std::max(0.0, history[history.size() - 1 - span] / history.back() - 1) / static_cast<double>(span);
  }
  // The second hope fades, unlike in Ansor: a kernel that waits on memory never catches up, and would take
  // every round.
  const auto rounds = static_cast<double>(std::max<size_t>(history.size(), 1));
  const double hoped = std::max(1 / (rounds + 1), lagBehindPeers(task, tasks) / std::sqrt(rounds));
  return task.weightedSeconds() * (kRecentGainWeight * recent + (1 - kRecentGainWeight) * hoped);
}

}  // namespace

std::optional<size_t> pickTask(std::span<const TuningTask> tasks) {
  std::optional<size_t> best;
  double bestGain = -1;
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (const double gain = tasks[i].isExhausted ? -1 : expectedGain(tasks[i], tasks); gain > bestGain) {
      best = i;
      bestGain = gain;
    }
  }
  return best;
}

}  // namespace hone
