#include "driver/tune/checked_options.h"

#include "codegen/targets.h"
#include "driver/options/field.h"
#include "driver/run/library.h"
#include "measure/remote/device.h"
#include "support/require.h"
#include "target/caches.h"

namespace hone {

TuneOptions checkedOptions(TuneOptions options, const std::function<bool()>& shouldStop) {
  checkFields(fieldsOf(options));
  if (options.target.hasGpu()) {
    require(options.measuring.runners.empty(),
            "runners measure only CPUs; tune on the machine that has the GPU");
    require(options.measuring.cache != CacheState::Cold,
            "a GPU cannot flush its caches; choose another --cache-state");
    require(options.costModel != "lstm", "the cost model lstm knows only CPUs; choose xgb or lgb");
    require(options.search != "polyhedral", "the search polyhedral is only for CPUs; choose another");
    requireRunnable(options.target, "tune on the machine that has the GPU");
  }
  if (!options.measuring.runners.empty() && !options.predictsOnly) {
    require(options.measuring.cache != CacheState::Cold,
            "a runner cannot flush its caches; choose another --cache-state");
    const Device device = commonDevice(options.measuring.runners, options.target, shouldStop);
    options.measuring.runnerCpu = device.cpu;
    options.threads = options.threads == 0 ? device.cores : options.threads;
    require(options.threads <= device.cores,
            "{} threads cannot be timed on a runner that may use {} of its machine's cores; tune for fewer "
            "threads, or give the runner more cores, as srun's --cpus-per-task does",
            options.threads, device.cores);
    takeReportedCaches(options.target, device.caches);
    options.timeModel = false;  // That would be this machine's time.
  }
  options.threads = options.threads == 0 ? usableCores() : options.threads;
  if (!options.costModelWeights.empty() && options.costModel != "lstm") {
    throw UserError("only the cost model lstm has weights; add --cost-model lstm");
  }
  if (options.predictsOnly && (options.costModel != "lstm" || options.search == "beam-execution")) {
    throw UserError(
        "a run with no measuring needs --cost-model lstm, which comes trained, and a search by the model");
  }
  if (options.timeModel && !options.predictsOnly) {
    requireCanLoadCompiled();
  }
  if (!options.budget.trials && !options.budget.seconds && !options.predictsOnly) {
    options.budget.seconds = TuningBudget::kDefaultSeconds;
  }
  return options;
}

}  // namespace hone
