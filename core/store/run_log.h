#pragma once

#include <filesystem>
#include <string>

#include "kernel/kernel.h"
#include "store/rows.h"
#include "store/sqlite.h"

namespace hone {

// Writes one run into a tuning database. Each call is committed before it returns, and other processes may
// use the file meanwhile.
class RunLog {
 public:
  // Creates the file or appends to it. Throws UserError, changing nothing, if it is another program's.
  RunLog(const std::filesystem::path& file, const RunSettings& settings);

  int64_t run() const { return run_; }

  // Both return the new row's id. `weight` is how often the model runs the kernel.
  int64_t addTask(const Kernel& kernel, const std::string& name, int weight);
  int64_t addTrial(const TrialRow& trial);

  // For a trial that passed at first and failed when it was run again: it is no longer a record.
  void retractTrial(int64_t trial, const std::string& failure, const std::string& detail);
  void addRound(const RoundRow& round);
  void addConfirmation(const ConfirmationRow& confirmation);
  void finish(double seconds, bool stopped);

 private:
  SqlConnection connection_;
  int64_t run_;
};

}  // namespace hone
