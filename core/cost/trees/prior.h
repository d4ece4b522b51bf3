#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "cost/trees/boosted_trees.h"

namespace hone {

// Trees that were trained beforehand, on many kernels, to correct the estimate of cycles. They know only how
// one kernel's schedules differ. A run's own weights and trees start from the corrected estimate.
class Prior {
 public:
  explicit Prior(std::string_view text);  // Throws UserError.

  void correct(Features& program) const;  // Any thread may call it.

 private:
  std::vector<size_t> columns_;
  mutable std::mutex mutex_;
  std::unique_ptr<Booster> booster_;
};

std::unique_ptr<Prior> readPrior(const std::filesystem::path& file);  // Throws UserError, naming the file.

// The text of a prior, from samples that none has corrected. Throws UserError and Cancelled.
std::string trainPrior(std::span<const TrainingSample> samples, const std::string& costModel, uint64_t seed,
                       const std::function<bool()>& shouldStop);

}  // namespace hone
