#include "measure/remote/runner_pool.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <utility>

#include "support/error.h"
#include "support/log.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace hone {
namespace {

constexpr Logger kLog("measure");
constexpr int kMostLosses = 3;

}  // namespace

RunnerPool::RunnerPool(std::span<const std::string> commands, const Opener& open) {
  for (const std::string& command : commands) {
    lanes_.push_back({command, open(command)});
  }
}

// Only on the tuner's thread, since a worker ends with the thread that started it.
bool RunnerPool::isUsable(Lane& lane) {
  Measurement connected;
  if (lane.losses >= kMostLosses) {
    connected = {std::string(kLostFailure), fmt::format("it was lost {} times in a row", lane.losses)};
  } else if (!lane.isConnected || !lane.worker->isRunning()) {
    connected = lane.worker->connect();
  }
  lane.isConnected = !connected.failed();
  if (connected.failed()) {
    lastLoss_ = fmt::format("the runner '{}' is given up: {}", lane.command, connected.detail);
    kLog.warning("{}", lastLoss_);
  }
  return lane.isConnected;
}

bool RunnerPool::isFinal(Lane& lane, const Measurement& result) {
  if (result.failure == kLostFailure) {
    kLog.warning("the runner '{}' was lost, and its trial is done again: {}", lane.command, result.detail);
    ++lane.losses;
    return false;
  }
  lane.losses = result.seconds.empty() ? lane.losses : 0;
  return true;
}

Measurement RunnerPool::onFirstLane(const std::function<Measurement(Measurer&)>& ask) {
  for (bool hasTimedOut = false; !lanes_.empty();) {
    Lane& lane = lanes_.front();
    if (!isUsable(lane)) {
      lanes_.pop_front();
    } else if (Measurement result = ask(*lane.worker); !isFinal(lane, result)) {
      lanes_.splice(lanes_.end(), lanes_, lanes_.begin());
    } else if (result.failure != kTimeoutFailure) {
      return result;
    } else if (!isUsable(lane)) {
      lanes_.pop_front();  // A machine that drops off the network looks like a candidate that hangs.
    } else if (std::exchange(hasTimedOut, true)) {
      return result;
    } else {
      lanes_.splice(lanes_.end(), lanes_, lanes_.begin());  // So does one that stalls for a while.
    }
  }
  throw UserError("{}. No runner is left; the finished trials are kept, and --resume goes on", lastLoss_);
}

void RunnerPool::buildAhead(const Kernel& kernel, std::span<const Schedule> schedules) {
  if (lanes_.size() == 1 && lanes_.front().isConnected && lanes_.front().worker->isRunning()) {
    lanes_.front().worker->buildAhead(kernel, schedules);
  }
}

void RunnerPool::shareOut(size_t count, const Job& job) try {
  std::vector<size_t> waiting(count);
  std::iota(waiting.rbegin(), waiting.rend(), 0);
  std::mutex mutex;
  const auto work = [&](Lane& lane) {
    for (std::unique_lock lock(mutex); !waiting.empty() && lane.worker->isRunning();) {
      const size_t number = waiting.back();
      waiting.pop_back();
      lock.unlock();
      const bool isDone = isFinal(lane, job(number, *lane.worker));
      lock.lock();
      waiting.insert(waiting.end(), isDone ? 0 : 1, number);
    }
  };
  while (!waiting.empty() && lanes_.size() > 1) {
    lanes_.remove_if([&](Lane& lane) { return !isUsable(lane); });
    forEachInParallel(lanes_.size(), static_cast<int>(lanes_.size()),
                      [&](size_t i) { work(*std::next(lanes_.begin(), static_cast<ptrdiff_t>(i))); });
  }
} catch (const Cancelled&) {
  kLog.debug("stopped; the trials that are done can still be stored");
}

Measurement RunnerPool::build(const Kernel& kernel, const Schedule& schedule) {
  return onFirstLane([&](Measurer& machine) { return machine.build(kernel, schedule); });
}

Measurement RunnerPool::check(const Kernel& kernel, const Schedule& schedule,
                              std::optional<double> expectedSeconds) {
  return onFirstLane([&](Measurer& machine) { return machine.check(kernel, schedule, expectedSeconds); });
}

Measurement RunnerPool::time(const Kernel& kernel, std::span<const Schedule> schedules,
                             const TimingEffort& effort, double passSeconds) {
  return onFirstLane([&](Measurer& machine) { return machine.time(kernel, schedules, effort, passSeconds); });
}

}  // namespace hone
