#include "driver/tune/scoreboard.h"

#include <fmt/core.h>

#include <algorithm>

#include "cost/evaluation/metrics.h"
#include "kernel/text.h"

namespace hone {
namespace {

constexpr size_t kRecentTrials = 48;
constexpr size_t kMinTrialsToRank = 8;

}  // namespace

Scoreboard::Scoreboard(std::span<const TuningTask> tasks, const Budget& budget, double reservedSeconds)
    : tasks_(tasks),
      budget_(budget),
      reservedSeconds_(reservedSeconds),
      trials_(countTrials(tasks)),
      firstTrials_(trials_),
      firstSeconds_(budget.clock.seconds()),
      recent_(tasks.size()) {}

TrialEvent Scoreboard::addTrial(size_t position, const TrialRow& row) {
  const TuningTask& task = tasks_[position];
  TrialEvent event{.trial = ++trials_,
                   .taskRow = {task.row, task.name, task.typicalWeight(), toText(*task.kernel), task.flops},
                   .row = row,
                   .elapsedSeconds = row.elapsedSeconds};
  Recent& recent = recent_[position];
  if (row.relativeTime) {
    event.gflops = task.flops / task.secondsOf(task.trials.size() - 1) / 1e9;
    event.throughput = task.throughputOf(*row.relativeTime);
  } else {
    event.failure = fmt::format("{}: {}", row.failure, row.detail);
  }
  if (row.relativeTime && row.predicted) {
    if (recent.predicted.size() == kRecentTrials) {
      recent.predicted.erase(recent.predicted.begin());
      recent.measured.erase(recent.measured.begin());
    }
    recent.predicted.push_back(*row.predicted);
    recent.measured.push_back(event.throughput);
  }
  event.costModelError = rmse(recent.predicted, recent.measured);
  if (recent.predicted.size() >= kMinTrialsToRank) {
    event.rankCorrelation = spearman(recent.predicted, recent.measured);
  }
  if (task.champion) {
    event.taskBestGflops = std::max(event.gflops, task.flops / task.championSeconds() / 1e9);
  }
  addProgress(event);
  addModelTotals(event);
  return event;
}

void Scoreboard::addProgress(TrialEvent& event) const {
  event.fraction = budget_.shareUsed(trials_);
  if (budget_.seconds) {
    event.secondsLeft = std::max(0.0, *budget_.seconds - event.elapsedSeconds) + reservedSeconds_;
  }
  if (budget_.trials) {
    const double pace = (event.elapsedSeconds - firstSeconds_) / (trials_ - firstTrials_);
    const double left = pace * (*budget_.trials - trials_) + reservedSeconds_;
    event.secondsLeft = std::min(event.secondsLeft.value_or(left), left);
  }
}

void Scoreboard::addModelTotals(TrialEvent& event) const {
  double seconds = 0;
  double flops = 0;
  for (const TuningTask& task : tasks_) {
    if (!task.champion) {
      return;
    }
    seconds += task.typicalWeight() * task.championSeconds();
    flops += task.flops * task.typicalWeight();
  }
  event.modelSeconds = seconds;
  event.modelGflops = flops / seconds / 1e9;
}

}  // namespace hone
