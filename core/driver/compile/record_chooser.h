#pragma once

#include <mutex>
#include <optional>

#include "driver/compile/compile.h"
#include "driver/compile/stored_kernels.h"
#include "store/records.h"

namespace hone {

// Finds the tuning records for the variants of a model. Threads may share it.
class RecordChooser {
 public:
  explicit RecordChooser(
      const CompileOptions& options);  // Throws UserError if the database or the run is missing.

  // Gives `chosen` the best record that applies, if there is one, and says why it passed over others.
  // `byDefault` is the schedule that it would get otherwise.
  void choose(const Kernel& general, const Target& target, int64_t mostWeightBytes, const Schedule& byDefault,
              ChosenSchedule& chosen);

 private:
  std::vector<Record> recordsOf(const Kernel& kernel) const;
  const StoredKernels& storedKernels();

  const CompileOptions& options_;
  std::mutex mutex_;
  TuningRecords records_;
  std::optional<StoredKernels> stored_;  // Read when the first kernel turns out to have no record.
};

}  // namespace hone
