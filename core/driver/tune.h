#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "driver/model.h"
#include "target/target.h"

namespace hone {

struct TuneOptions {
  Target target;
  std::filesystem::path database;  // Created, or appended to.
  std::filesystem::path worker;    // Empty for the hone-worker beside this program.
  int threads = 0;                 // 0 is every core.
  // The run ends at whichever limit comes first; with neither, after five minutes.
  std::optional<int> trials;  // For the whole model.
  std::optional<double> seconds;
  std::string costModel = "xgb";     // Or "lgb".
  std::string search = "evolution";  // Or "random".
  uint64_t seed = 0;
};

// Sent after each trial, once it is stored.
struct TrialEvent {
  int trial = 0;  // From 1, across the model.
  int task = 0;   // Position in Model::tasks.
  double elapsedSeconds = 0;
  double fraction = 0;  // Of the budget.
  std::string failure;  // Empty if it ran and gave the right result.
  double gflops = 0;    // This trial's; 0 if it failed.
  double taskBestGflops = 0;
  // From each task's best time so far; unset until every task has one.
  std::optional<double> modelSeconds;
  std::optional<double> modelGflops;
  // RMSE, over recent trials, of the normalised throughput that was predicted before measuring.
  std::optional<double> costModelError;
};

struct TuneReport {
  int64_t run = 0;  // Its id in the database.
  int trials = 0;
  int failedTrials = 0;
  double seconds = 0;
  // Sums of kernel times, over the tasks that were measured.
  double defaultSeconds = 0;
  double tunedSeconds = 0;
};

// Runs on the caller's thread, as does `onTrial`. A stop request ends it within a second, normally, with
// every finished trial kept.
TuneReport tune(const Model& model, const TuneOptions& options,
                const std::function<void(const TrialEvent&)>& onTrial = {}, const std::stop_token& stop = {});

}  // namespace hone
