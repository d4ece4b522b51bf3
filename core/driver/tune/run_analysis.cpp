#include "driver/tune/run_analysis.h"

#include <algorithm>
#include <span>

#include "cost/evaluation/metrics.h"

namespace hone {
namespace {

constexpr size_t kErrorWindow = 48;
constexpr size_t kMinRankedTrials = 3;

struct NumberedTrial {
  const TrialRow* row = nullptr;
  CurvePoint when;
};

// What a run holds of one task.
struct TaskHistory {
  std::vector<NumberedTrial> trials;
  std::vector<ConfirmationRow> confirmations;
};

// The time over the baseline's of each trial that won a confirmation: the median of all that it won.
std::map<int64_t, double> confirmedRatios(const TaskHistory& history) {
  std::map<int64_t, std::vector<double>> measured;
  for (const ConfirmationRow& confirmation : history.confirmations) {
    std::vector<double>& ratios = measured[confirmation.trial];
    if (confirmation.defaultSeconds) {
      ratios.push_back(confirmation.seconds / *confirmation.defaultSeconds);
    }
  }
  std::map<int64_t, double> ratios;
  for (const auto& [row, when] : history.trials) {
    if (const auto found = measured.find(row->id); found != measured.end() && row->relativeTime) {
      const std::optional<Spread> spread = spreadOf(found->second);
      ratios[row->id] = std::min(1.0, spread ? spread->median : *row->relativeTime);
    }
  }
  return ratios;
}

// The least of many noisy timings flatters a run, and the more so the longer it is. So a winner counts at its
// confirmed ratio, any other trial only if it is slower than the next winner, and the last winner, which is
// the one that `compile` takes, is the floor.
Curve bestRatios(const TaskHistory& history) {
  const std::map<int64_t, double> confirmed = confirmedRatios(history);
  std::vector<ConfirmationRow> standing = history.confirmations;
  std::erase_if(standing, [&](const ConfirmationRow& each) { return !confirmed.contains(each.trial); });
  const double floor = standing.empty() ? 0 : confirmed.at(standing.back().trial);

  Curve curve;
  auto next = standing.begin();
  for (const auto& [row, when] : history.trials) {
    if (!row->relativeTime) {
      continue;
    }
    while (next != standing.end() && next->elapsedSeconds < row->elapsedSeconds) {
      ++next;
    }
    const auto won = confirmed.find(row->id);
    const double nextWinner = next == standing.end() ? floor : confirmed.at(next->trial);
    if (won == confirmed.end() && !curve.empty() && *row->relativeTime <= nextWinner) {
      continue;
    }
    const double ratio = std::max(floor, won == confirmed.end() ? *row->relativeTime : won->second);
    if (curve.empty() || ratio < curve.back().seconds) {
      curve.emplace_back(when).seconds = ratio;
    }
  }
  return curve;
}

void extendTo(Curve& curve, CurvePoint last) {
  if (!curve.empty() && curve.back().trials < last.trials) {
    last.seconds = curve.back().seconds;
    curve.push_back(last);
  }
}

ModelError errorOf(std::span<const double> predicted, std::span<const double> measured) {
  return {.predictions = static_cast<int>(predicted.size()),
          .rmse = rmse(predicted, measured),
          .spearman = predicted.size() < kMinRankedTrials ? std::nullopt : spearman(predicted, measured)};
}

// A round's scores estimate throughput over that of the best trial known when the round began.
void addModelError(const TaskHistory& history, TaskAnalysis& task) {
  std::vector<double> predicted;
  std::vector<double> measured;
  std::optional<double> bestBefore;
  auto gain = task.curve.begin();
  size_t reported = 0;
  for (size_t i = 0; i < history.trials.size(); ++i) {
    const auto& [row, when] = history.trials[i];
    if (row->predicted && row->relativeTime && bestBefore) {
      predicted.push_back(*row->predicted);
      measured.push_back(*bestBefore / *row->relativeTime);
    }
    if (i + 1 < history.trials.size() && history.trials[i + 1].row->round == row->round) {
      continue;
    }
    for (; gain != task.curve.end() && gain->trials <= when.trials; ++gain) {
      bestBefore = gain->seconds;
    }
    if (predicted.size() > reported) {
      reported = predicted.size();
      const size_t count = std::min(kErrorWindow, reported);
      task.errorCurve.push_back({{when.trials, when.elapsedSeconds},
                                 when.taskTrials,
                                 errorOf(std::span(predicted).last(count), std::span(measured).last(count))});
    }
  }
  task.error = errorOf(predicted, measured);
}

BaselineKey sampleBaseline(const TaskRow& task, const TaskHistory& history, BaselineSamples& samples) {
  const auto first = std::ranges::find_if(history.trials, [](const NumberedTrial& trial) {
    return trial.row->relativeTime && trial.row->seconds;
  });
  if (first == history.trials.end()) {
    return {};
  }
  const BaselineKey key = {task.kernel, first->row->schedule};
  std::vector<double>& seconds = samples[key];
  seconds.push_back(*first->row->seconds / *first->row->relativeTime);
  for (const ConfirmationRow& confirmation : history.confirmations) {
    if (confirmation.defaultSeconds) {
      seconds.push_back(*confirmation.defaultSeconds);
    }
  }
  return key;
}

ModelError medianError(const std::vector<TaskAnalysis>& tasks) {
  ModelError error;
  for (const auto figure : {&ModelError::rmse, &ModelError::spearman}) {
    std::vector<double> values;
    for (const TaskAnalysis& task : tasks) {
      if (task.error.*figure) {
        values.push_back(*(task.error.*figure));
      }
    }
    if (const std::optional<Spread> spread = spreadOf(values)) {
      error.*figure = spread->median;
    }
  }
  for (const TaskAnalysis& task : tasks) {
    error.predictions += task.error.predictions;
  }
  return error;
}

// `tasks` all have curves.
Curve sumCurves(const std::vector<const TaskAnalysis*>& tasks) {
  std::vector<CurvePoint> changes;
  int start = 0;
  for (const TaskAnalysis* task : tasks) {
    start = std::max(start, task->curve.front().trials);
    double before = 0;
    for (const CurvePoint& point : task->curve) {
      changes.emplace_back(point).seconds = task->task.weight * (point.seconds - before);
      before = point.seconds;
    }
  }
  std::ranges::sort(changes, {}, &CurvePoint::trials);
  Curve curve;
  double seconds = 0;
  for (const CurvePoint& change : changes) {
    seconds += change.seconds;
    if (change.trials >= start && (change.seconds != 0 || &change == &changes.back())) {
      curve.push_back({{change.trials, change.elapsedSeconds}, change.trials, seconds});
    }
  }
  return curve;
}

}  // namespace

std::optional<Spread> spreadOf(std::vector<double> values) {
  if (values.empty()) {
    return std::nullopt;
  }
  std::ranges::sort(values);
  return Spread{(values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2, values.front(),
                values.back()};
}

RelativeRun analyseRun(const TuningRecords& records, int64_t run, BaselineSamples& samples) {
  RelativeRun result{.analysis = {.summary = records.run(run), .choiceTrials = records.choiceTrials(run)}};
  const std::vector<TrialRow> trials = records.trialTimings(run);
  std::map<int64_t, TaskHistory> histories;
  int count = 0;
  for (const TrialRow& trial : trials) {
    std::vector<NumberedTrial>& own = histories[trial.task].trials;
    own.push_back({&trial, {{++count, trial.elapsedSeconds}, static_cast<int>(own.size()) + 1}});
  }
  for (const ConfirmationRow& confirmation : records.confirmations(run)) {
    histories[confirmation.task].confirmations.push_back(confirmation);
  }
  for (const RoundRow& round : records.rounds(run)) {
    for (const auto& [name, phase] : kPhases) {
      result.analysis.phases.*phase += round.seconds.*phase;
    }
  }

  for (const TaskRow& row : records.tasks(run)) {
    const TaskHistory& history = histories[row.id];
    TaskAnalysis task{.task = row, .curve = bestRatios(history)};
    for (const NumberedTrial& trial : history.trials) {
      ++task.trials;
      task.failedTrials += trial.row->failure.empty() ? 0 : 1;
    }
    addModelError(history, task);
    if (!history.trials.empty()) {
      extendTo(task.curve, history.trials.back().when);
    }
    result.analysis.tasks.push_back(std::move(task));
    result.baselines.push_back(sampleBaseline(row, history, samples));
  }
  result.analysis.error = medianError(result.analysis.tasks);
  return result;
}

RunAnalysis scaleRun(RelativeRun run, const BaselineSamples& samples) {
  RunAnalysis& analysis = run.analysis;
  std::vector<const TaskAnalysis*> measured;
  bool isWhole = true;
  double defaultSeconds = 0;
  for (size_t i = 0; i < analysis.tasks.size(); ++i) {
    TaskAnalysis& task = analysis.tasks[i];
    if (task.curve.empty()) {
      const auto elsewhere = samples.lower_bound({task.task.kernel, ""});
      isWhole = isWhole && (elsewhere == samples.end() || elsewhere->first.first != task.task.kernel);
      continue;
    }
    const double baseline = spreadOf(samples.at(run.baselines[i])).value().median;
    for (CurvePoint& point : task.curve) {
      point.seconds *= baseline;
    }
    defaultSeconds += task.task.weight * baseline;
    analysis.flops += task.task.weight * task.task.flops;
    measured.push_back(&task);
  }
  if (isWhole && !measured.empty()) {
    analysis.curve = sumCurves(measured);
    analysis.defaultSeconds = defaultSeconds;
    analysis.finalSeconds = analysis.curve.back().seconds;
  }
  return std::move(analysis);
}

}  // namespace hone
