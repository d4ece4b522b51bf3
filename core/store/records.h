#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "kernel/kernel.h"
#include "schedule/schedule.h"
#include "store/rows.h"
#include "store/sqlite.h"
#include "target/target.h"

namespace hone {

// A tuning database, for reading.
class TuningRecords {
 public:
  // Throws UserError if the file is missing or is not one. It is never created or changed.
  explicit TuningRecords(const std::filesystem::path& file);

  // The best schedule for this kernel and target among those tuned for the count nearest to `threads` (1 or
  // more). Each run offers its last confirmed winner, and the one that beat the default schedule by most is
  // taken; an unconfirmed trial counts only where no run confirmed any.
  std::optional<Schedule> bestSchedule(const Kernel& kernel, const Target& target, int threads) const;

  std::vector<RunSummary> runs() const;             // Oldest first.
  std::vector<TrialRow> trials(int64_t run) const;  // In the order that they were measured.
  std::vector<RoundRow> rounds(int64_t run) const;

 private:
  SqlConnection connection_;
};

}  // namespace hone
