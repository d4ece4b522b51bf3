#include "search/task_scheduler.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace hone {
namespace {

// Ansor's constants.
constexpr size_t kRecentRounds = 3;
constexpr double kRecentGainWeight = 0.2;
constexpr double kPeerMargin = 2;

constexpr double kMaxPeerDistance = 8;
constexpr double kLeastGain = 0.995;
constexpr double kHopedShareOfHeadroom = 0.25;
constexpr double kFading = 1.5;
constexpr double kImplausibleRatio = 1.25;
constexpr double kUsualHeadroom = 0.3;
// So that a budget which outlasts all other hopes still goes to the heaviest tasks.
constexpr double kLeastHeadroom = 0.01;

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

// The share of its time that lies above its limit. A limit that it beats by far is a wrong one, as for a
// kernel that reads only a part of its operands.
double headroomOf(const TuningTask& task) {
  const double used = task.champion ? task.leastSeconds / task.championSeconds() : 0;
  return used > kImplausibleRatio ? kUsualHeadroom : std::max(1 - used, kLeastHeadroom);
}

}  // namespace

size_t roundsWithoutGain(const TuningTask& task) {
  const auto gain =
      std::adjacent_find(task.history.rbegin(), task.history.rend(),
                         [](double later, double earlier) { return later < kLeastGain * earlier; });
  return gain != task.history.rend() ? gain - task.history.rbegin()
                                     : std::max<size_t>(task.history.size(), 1) - 1;
}

double secondsOfAll(std::span<const TuningTask> tasks) {
  return std::transform_reduce(tasks.begin(), tasks.end(), 0.0, std::plus(),
                               std::mem_fn(&TuningTask::weightedSeconds));
}

// A blend of what recent rounds gained, and of two hopes: that the task comes nearer to its limit, and that
// it catches up with its peers. Both fade with each round that gains nothing.
double expectedGain(const TuningTask& task, std::span<const TuningTask> tasks) {
  if (task.isExhausted) {
    return 0;
  }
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
  const double headroom = headroomOf(task);
  const double hoped = std::clamp(lagBehindPeers(task, tasks), kHopedShareOfHeadroom * headroom, headroom) /
                       std::pow(1 + roundsWithoutGain(task), kFading);
  return task.weightedSeconds() * (kRecentGainWeight * recent + (1 - kRecentGainWeight) * hoped);
}

Prospects prospectsOf(std::span<const TuningTask> tasks) {
  const double all = secondsOfAll(tasks);
  Prospects prospects;
  for (const TuningTask& task : tasks) {
    prospects.expectedShare += all > 0 ? expectedGain(task, tasks) / all : INFINITY;
    if (task.leastSeconds > 0 && all > 0) {
      prospects.largestShare =
          prospects.largestShare.value_or(0) + headroomOf(task) * task.weightedSeconds() / all;
    }
  }
  return prospects;
}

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
