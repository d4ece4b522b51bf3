#include "views/tuning/run_set.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "driver/tune/tune.h"
#include "kernel/text.h"
#include "store/records.h"

namespace hone {
namespace {

// The error is over a window of trials, so one trial hardly moves it.
constexpr int kTrialsPerErrorPoint = 4;

PlottedTrial plotted(TrialRow row) {
  PlottedTrial trial{.predicted = row.predicted,
                     .failure = std::move(row.failure),
                     .detail = std::move(row.detail),
                     .schedule = std::move(row.schedule)};
  trial.elapsedSeconds = row.elapsedSeconds;
  return trial;
}

void addStoredTrials(RunSet& set, int run, std::vector<TrialRow> rows) {
  const std::vector<TaskAnalysis>& tasks = set.comparison.runs[run].tasks;
  std::unordered_map<int64_t, int> positions;
  for (int task = 0; task < std::ssize(tasks); ++task) {
    positions[tasks[task].task.id] = task;
  }
  struct TaskState {
    int trials = 0;
    int round = -1;
    double bestSeconds = 0;  // When the round began.
  };
  std::vector<TaskState> states(tasks.size());
  // A run that is going on elsewhere may have grown since it was analysed.
  rows.resize(std::min<size_t>(rows.size(), set.comparison.runs[run].summary.trials));
  int number = 0;
  for (TrialRow& row : rows) {
    const int task = positions.at(row.task);
    const TaskAnalysis& analysis = tasks[task];
    // A curve begins at the trial that relative times refer to.
    const double seconds = row.relativeTime && !analysis.curve.empty()
                               ? *row.relativeTime * analysis.curve.front().seconds
                               : row.seconds.value_or(0);
    TaskState& state = states[task];
    if (std::exchange(state.round, row.round) != row.round) {
      const std::optional<Spread> best = spreadAt({&analysis.curve}, CurveAxis::Trials, number);
      state.bestSeconds = best ? best->median : seconds;
    }
    PlottedTrial& trial = set.trials.emplace_back(plotted(std::move(row)));
    trial.trials = ++number;
    trial.run = run;
    trial.task = task;
    trial.taskTrials = ++state.trials;
    if (seconds > 0) {
      trial.gflops = analysis.task.flops / seconds / 1e9;
      trial.throughput = state.bestSeconds / seconds;
    }
  }
}

std::vector<std::optional<int>> positionsIn(const Model& model, const std::vector<TaskAnalysis>& tasks) {
  const TaskPositions byKernel = positionsOfTasks(model);
  std::vector<std::optional<int>> positions;
  for (const TaskAnalysis& task : tasks) {
    const auto found = byKernel.find(task.task.kernel);
    positions.push_back(found != byKernel.end() ? std::optional(found->second) : std::nullopt);
  }
  return positions;
}

// A level stretch keeps only its ends.
void extend(Curve& curve, const CurvePoint& point) {
  const size_t size = curve.size();
  if (size >= 2 && curve[size - 1].seconds == curve[size - 2].seconds) {
    curve.pop_back();
  }
  curve.push_back(point);
}

}  // namespace

TaskPositions positionsOfTasks(const Model& model) {
  TaskPositions positions;
  for (int task = 0; task < std::ssize(model.tasks); ++task) {
    positions[toText(*model.tasks[task].kernel)] = task;
  }
  return positions;
}

std::vector<int64_t> RunSet::ids() const {
  std::vector<int64_t> found;
  for (const RunAnalysis& run : comparison.runs) {
    found.push_back(run.summary.id);
  }
  return found;
}

std::optional<int> RunSet::taskNamed(const std::string& name) const {
  for (int task = 0; !isEmpty() && task < std::ssize(first().tasks); ++task) {
    if (first().tasks[task].task.name == name) {
      return task;
    }
  }
  return std::nullopt;
}

void RunSet::add(TrialEvent event) {
  RunAnalysis& run = comparison.runs.front();
  const auto idOf = [](const TaskAnalysis& each) { return each.task.id; };
  const auto position =
      static_cast<int>(std::ranges::find(run.tasks, event.taskRow.id, idOf) - run.tasks.begin());
  if (position == std::ssize(run.tasks)) {
    modelTasks.push_back(event.task >= 0 ? std::optional(event.task) : std::nullopt);
    run.tasks.push_back({.task = std::move(event.taskRow)});
  }
  TaskAnalysis& task = run.tasks[position];
  const int failures = event.failure.empty() ? 0 : 1;
  const Moment now{event.trial, event.elapsedSeconds};
  ++task.trials;
  task.failedTrials += failures;
  run.summary.trials = now.trials;
  run.summary.failedTrials += failures;
  run.summary.seconds = now.elapsedSeconds;

  PlottedTrial& trial = trials.emplace_back(plotted(std::move(event.row)));
  static_cast<Moment&>(trial) = now;
  trial.task = position;
  trial.taskTrials = task.trials;
  trial.gflops = event.gflops;
  trial.throughput = event.throughput;

  if (event.taskBestGflops > 0) {
    extend(task.curve, {now, task.trials, task.task.flops / event.taskBestGflops / 1e9});
  }
  if (event.modelSeconds) {
    extend(run.curve, {now, now.trials, *event.modelSeconds});
    run.flops = event.modelGflops.value_or(0) * *event.modelSeconds * 1e9;
    run.defaultSeconds = run.defaultSeconds.value_or(*event.modelSeconds);
    run.finalSeconds = event.modelSeconds;
  }
  if (event.costModelError && task.trials % kTrialsPerErrorPoint == 0) {
    task.errorCurve.push_back(
        {now, task.trials, {.rmse = event.costModelError, .spearman = event.rankCorrelation}});
  }
}

RunSet readRunSet(const std::filesystem::path& database, const std::vector<int64_t>& runs, const Model& model,
                  const Progress& progress) {
  RunSet set{.database = database, .comparison = compareRuns(database, runs, progress)};
  const TuningRecords records(database);
  for (int run = 0; run < std::ssize(runs); ++run) {
    progress.update("reading", static_cast<double>(run) / static_cast<double>(runs.size()));
    addStoredTrials(set, run, records.trials(runs[run]));
    set.importances.push_back(records.featureImportance(runs[run]));
  }
  for (size_t task = 0; runs.size() == 1 && task < set.first().tasks.size(); ++task) {
    set.searchTrees.push_back(records.searchTree(set.first().tasks[task].task.id));
  }
  set.modelTasks = positionsIn(model, set.first().tasks);
  return set;
}

}  // namespace hone
