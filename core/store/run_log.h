#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "kernel/kernel.h"
#include "store/rows.h"
#include "store/run_lock.h"
#include "store/sqlite.h"
#include "support/progress.h"

namespace hone {

// Writes one run into a tuning database. Each call is committed before it returns, and other processes may
// use the file meanwhile. What is committed is also checkpointed, so that a copy of the file alone has it,
// except that a slow disk gets trials a few at a time.
class RunLog {
 public:
  // Creates the file or appends to it. Throws UserError, changing nothing, if it is another program's.
  RunLog(const std::filesystem::path& file, const RunSettings& settings);
  // Resumes a run, which is unfinished again. Throws UserError if there is none such, or it is being tuned.
  RunLog(const std::filesystem::path& file, int64_t run);

  int64_t run() const { return run_; }

  // Both return the new row's id. `weight` is how often the model runs the kernel. A resumed run that
  // has a task for the kernel returns that one.
  int64_t addTask(const Kernel& kernel, const std::string& name, int weight);
  int64_t addTrial(const TrialRow& trial);

  // For a trial that passed at first and failed when it was run again: it is no longer a record.
  void retractTrial(int64_t trial, const std::string& failure, const std::string& detail);
  // A round that has a row already gains these counts and times.
  void addRound(const RoundRow& round);
  void addConfirmation(const ConfirmationRow& confirmation);
  void addChoiceTrials(std::span<const ChoiceTrialRow> trials);  // All of them, or none.
  // Each replaces what was stored.
  void addPrediction(const PredictionRow& prediction);
  void setSearchTree(int64_t task, std::span<const SearchNodeRow> nodes);
  void setOptions(const std::map<std::string, std::string>& options);
  void setModelSeconds(double byDefault, double withGraph, double tuned);
  void setFeatureImportance(const FeatureImportance& importance);
  void finish(double seconds, bool stopped);

 private:
  void checkpoint();

  SqlConnection connection_;
  int64_t run_ = 0;
  bool isResumed_ = false;
  std::unique_ptr<RunLock> lock_;
  Stopwatch sinceCheckpoint_;
  double checkpointSeconds_ = 0;  // How long the last one took.
};

}  // namespace hone
