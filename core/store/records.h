#pragma once

#include <filesystem>
#include <vector>

#include "kernel/kernel.h"
#include "schedule/schedule.h"
#include "store/rows.h"
#include "store/sqlite.h"
#include "target/target.h"

namespace hone {

// A tuning database, for reading. Another process may be writing to it.
class TuningRecords {
 public:
  // Throws UserError if the file is missing or is not one. It is never created, and its records never change.
  explicit TuningRecords(const std::filesystem::path& file);

  // Every run's record for this kernel, on any target, the most fitting first: those tuned for the count
  // nearest to `threads` (1 or more), then confirmed ones, then by their gain over the default schedule.
  // Predictions come after all that was measured, the newest first.
  std::vector<Record> recordsOf(const Kernel& kernel, int threads) const;
  // The best measured record for each kernel and thread count.
  std::vector<Record> bestOfEachKernel(const Target& target) const;

  // By site: the deciding trial of the run that is nearest to `threads`, and the newest of those.
  std::map<std::string, ChoiceTrialRow> lastChoiceTrials(const Target& target, int threads,
                                                         std::optional<int64_t> onlyRun = {}) const;

  std::vector<RunSummary> runs() const;  // Oldest first.
  RunSummary run(int64_t id) const;      // Throws UserError if there is none such.

  // Each in the order that it was written.
  std::vector<TaskRow> tasks(int64_t run) const;
  std::vector<TrialRow> trials(int64_t run) const;
  std::vector<RoundRow> rounds(int64_t run) const;
  std::vector<ConfirmationRow> confirmations(int64_t run) const;
  std::vector<ChoiceTrialRow> choiceTrials(int64_t run) const;
  // Much quicker than `trials`. They lack sketch and decisions, and have a schedule only at relative time 1.
  std::vector<TrialRow> trialTimings(int64_t run) const;
  // From every run for exactly this target and count, failed ones too.
  std::vector<TrialRow> trialsOf(const Kernel& kernel, const Target& target, int threads) const;

  std::vector<SearchNodeRow> searchTree(int64_t task) const;  // Empty unless it was beam search or MCTS.
  FeatureImportance featureImportance(int64_t run) const;     // Empty if none was stored.

  // What `read` reads is all from one moment, whatever is written meanwhile.
  void atOneMoment(const std::function<void()>& read) const { connection_.snapshot(read); }

 private:
  SqlConnection connection_;
};

}  // namespace hone
