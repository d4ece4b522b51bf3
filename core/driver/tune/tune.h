#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "driver/model/model.h"
#include "driver/tune/tune_options.h"
#include "search/run_clock.h"
#include "search/task_scheduler.h"
#include "store/rows.h"

namespace hone {

// Sent after each trial, once it is stored. Speeds are free of the machine's drift during the run.
struct TrialEvent {
  int trial = 0;  // From 1, across the model and across resumptions.
  int task = 0;   // Position in Model::tasks, of the model as the graph search has left it.
  TaskRow taskRow;
  TrialRow row;  // As stored: schedule, origin, prediction, kind of failure.
  double elapsedSeconds = 0;
  double fraction = 0;  // Of the budget.
  std::optional<double> secondsLeft;
  std::string failure;    // Empty if it ran and gave the right result.
  double gflops = 0;      // This trial's; 0 if it failed.
  double throughput = 0;  // Relative to the task's champion: what `row.predicted` estimates.
  double taskBestGflops = 0;
  bool isMachineBusy = false;
  // From each tuned task's champion; unset until every one has one.
  std::optional<double> modelSeconds;
  std::optional<double> modelGflops;
  // Over this task's recent trials, of the throughput that was predicted before measuring.
  std::optional<double> costModelError;   // RMSE.
  std::optional<double> rankCorrelation;  // Spearman's.
};

enum class TuneStage : uint8_t { Graph, Kernels, Model };

// Each is optional, and is called on the tuner's thread.
struct TuneObserver {
  std::function<void(int64_t run)> onStart;
  std::function<void(TuneStage)> onStage;
  std::function<void(std::span<const ChoiceTrialRow>, double fraction)>
      onHeat;  // Of graph choices, once it is stored.
  std::function<void(const TrialEvent&)> onTrial;
  // In a run with no measuring, after each task: its name, and the share that is done.
  std::function<void(const std::string& task, double fraction)> onPrediction;
  // True before each stretch of timing, and false after it. Other work does no harm while it is false.
  std::function<void(bool)> onTiming;
};

// The whole model, compiled with default schedules and with a run's records, and timed in turns.
struct ModelTiming {
  double defaultSeconds = 0;
  double graphSeconds = 0;  // With the graph choices alone.
  double tunedSeconds = 0;
  double relativeError = 0;  // Between their outputs.
  int withdrawn = 0;         // Records that did not hold up in the model; their kernels keep the default.
};

struct TuneReport {
  int64_t run = 0;  // Its id in the database.
  int trials = 0;
  int failedTrials = 0;
  double seconds = 0;
  // Sums of kernel times, over the tasks that were measured.
  double defaultSeconds = 0;
  double tunedSeconds = 0;
  int predictions = 0;  // With no measuring, the tasks that got a record; the two sums are then predicted.
  int choiceTrials = 0;
  ChoiceOverrides choices;  // The answers that beat the defaults.
  Prospects prospects;
  bool stoppedByItself = false;  // Little was left.
  int timings = 0;
  int disturbedTimings = 0;          // By other programs. Each was taken again.
  std::optional<ModelTiming> model;  // Unset after a stop, or if the time limit left no room for it.

  bool wasMachineBusy() const { return disturbedTimings > 2 + timings / 10; }
};

// The model's recorded choices count only if the options name its tasks. Runs on the caller's thread. A stop
// request ends it within a second, normally, with every finished trial kept. A pause begins once the current
// trial is finished.
TuneReport tune(const Model& model, const TuneOptions& options, const TuneObserver& observer = {},
                const std::stop_token& stop = {}, const PauseSwitch* pause = nullptr);

}  // namespace hone
