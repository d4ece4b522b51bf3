#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "store/rows.h"
#include "support/progress.h"

namespace hone {

struct Phase {
  const char* name;
  double PhaseSeconds::* seconds;
};

inline constexpr Phase kPhases[] = {
    {"search", &PhaseSeconds::search},     {"features", &PhaseSeconds::features},
    {"training", &PhaseSeconds::training}, {"prediction", &PhaseSeconds::prediction},
    {"building", &PhaseSeconds::building}, {"timing", &PhaseSeconds::timing}};

// A moment in a run.
struct Moment {
  int trials = 0;  // Finished by then, across the model.
  double elapsedSeconds = 0;
};

// The best time so far, which holds until the next point. It is free of the machine's drift: a ratio to the
// default schedule, times one figure for that schedule which all the compared runs share.
struct CurvePoint : Moment {
  int taskTrials = 0;  // Of those trials, the task's own; in a model's curve, all.
  double seconds = 0;
};
// Never rises. It has a point for each gain, and one for the last trial; it is empty if nothing ran.
using Curve = std::vector<CurvePoint>;

// Of scores predicted before their trials were measured, against throughput over the task's best until then.
struct ModelError {
  int predictions = 0;
  std::optional<double> rmse;
  std::optional<double> spearman;  // Unset for too few or constant scores.
};

// Over the task's last 48 predictions, at the end of a round.
struct ErrorPoint : Moment {
  int taskTrials = 0;
  ModelError error;
};

struct TaskAnalysis {
  TaskRow task;
  int trials = 0;
  int failedTrials = 0;
  Curve curve;  // GFLOPS is task.flops / seconds / 1e9.
  ModelError error;
  std::vector<ErrorPoint> errorCurve;

  bool isAbsent() const { return task.id == 0 && task.weight == 0; }  // Only another run's graph has it.
};

struct RunAnalysis {
  RunSummary summary;
  std::vector<TaskAnalysis> tasks;  // Those of all the compared runs, in one order.
  std::vector<ChoiceTrialRow> choiceTrials;
  // The model's latency: the tasks' times by their weights, from when each has one. Tasks that no compared
  // run measured are left out, here and in `flops`.
  Curve curve;
  double flops = 0;
  std::optional<double> defaultSeconds;  // The same sum with default schedules. Unset if `curve` is empty,
  std::optional<double> finalSeconds;    // as is its last value.
  // When it first had 95% of the speed that the best of the compared runs ended with; unset if never.
  std::optional<Moment> nearBest;
  std::optional<Moment> nearOwnBest;  // The same for its own final speed.
  PhaseSeconds phases;
  ModelError error;  // The medians of its tasks' figures: tasks are never pooled.
};

struct Spread {
  double median = 0;
  double min = 0;
  double max = 0;
};

// Runs whose settings differ only by seed. A spread is unset if no run has the figure.
struct RunGroup {
  std::string label;         // Such as "xgb evolution", with the options that tell it from the other groups.
  std::vector<size_t> runs;  // Positions in Comparison::runs.
  std::optional<Spread> finalSeconds;
  std::optional<Spread> modelSeconds;  // As each run measured its whole model.
  std::optional<Spread> tuningSeconds;
  // A run that never came near the best counts as infinite in these two.
  std::optional<Spread> secondsToNearBest;
  std::optional<Spread> trialsToNearBest;
  std::optional<Spread> rmse;
  std::optional<Spread> spearman;
  PhaseSeconds phases;  // Medians.
};

struct Comparison {
  std::vector<RunAnalysis> runs;  // In the order asked for.
  std::vector<RunGroup> groups;
  std::optional<double> bestSeconds;  // The least finalSeconds.
  std::vector<std::string> leftOut;   // When no runs were named: why each of the rest was not compared.
};

// Analyses one or more runs, in time proportional to their trials. With none named, it takes the newest that
// has trials and all that are comparable with it. Throws UserError, with the reason, if a run is missing or
// two differ in their model, target, thread count or cache state.
Comparison compareRuns(const std::filesystem::path& database, const std::vector<int64_t>& runs = {},
                       const Progress& progress = {});

// The median and range of several curves' values at one moment, for a band over seeds. `axis` says what `x`
// counts. Unset until every curve has begun; a curve that has ended keeps its last value.
enum class CurveAxis : uint8_t { Trials, TaskTrials, ElapsedSeconds };
std::optional<Spread> spreadAt(const std::vector<const Curve*>& curves, CurveAxis axis, double x);

}  // namespace hone
