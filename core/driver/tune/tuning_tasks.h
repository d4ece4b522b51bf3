#pragma once

#include <span>
#include <vector>

#include "driver/inspect/peaks.h"
#include "driver/model/model.h"
#include "driver/tune/tune_options.h"
#include "search/experience.h"

namespace hone {

// What a run tunes of a model: its chosen tasks at their typical sizes, and at those of the other samples.
struct TuningTasks {
  TuningTasks(const Model& model, const TuneOptions& options);  // Throws UserError.

  // Of the run that the options resume, and of the records that they start from. Throws UserError.
  Experience takeExperience(const TuneOptions& options);
  void setLimits(const Model& model, const Target& target, int threads, const MachinePeaks& peaks);

  std::vector<TuningTask> tasks;
  std::vector<size_t> positions;         // Of each, in Model::tasks.
  std::vector<int64_t> mostWeightBytes;  // Of each, if the library's size has a limit.
};

// The kernels, their sizes and their uses, of the model with no recorded choices.
std::string graphFingerprintOf(const Model& model);

}  // namespace hone
