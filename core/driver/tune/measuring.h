#pragma once

#include <filesystem>

#include "driver/tune/tune.h"
#include "measure/worker_measurer.h"

namespace hone {

// Measures kernels as they would run in `model`. An empty `worker` is the hone-worker beside this program,
// and 0 `threads` is every core. Throws UserError if this machine cannot run the target.
WorkerMeasurer measurerFor(const Model& model, const Target& target, int threads,
                           const std::filesystem::path& worker, const MeasureOptions& options,
                           std::function<bool()> shouldStop);

// For kernels of no one model.
WorkerMeasurer measurerFor(const MeasureSetup& setup, const std::filesystem::path& worker,
                           std::optional<double> timeoutSeconds, std::function<bool()> shouldStop);

// On the options' runners, which must have been probed, or else on this machine.
std::unique_ptr<Measurer> measurerFor(const Model& model, const TuneOptions& options,
                                      const std::function<bool()>& shouldStop);

int64_t weightBytesOf(const Model& model);
int64_t weightBytesOf(const Kernel& kernel);

}  // namespace hone
