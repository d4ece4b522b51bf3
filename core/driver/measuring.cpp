#include "driver/measuring.h"

#include "codegen/targets.h"
#include "support/error.h"

namespace hone {

WorkerMeasurer measurerFor(const MeasureSetup& setup, const std::filesystem::path& worker,
                           std::optional<double> timeoutSeconds, std::function<bool()> shouldStop) {
  if (!hostCanRun(setup.target)) {
    throw UserError("this machine cannot run code for {}; measure on one that can", setup.target.name());
  }
  Timeouts timeouts{.run = timeoutSeconds};
  timeouts.build = timeoutSeconds.value_or(timeouts.build);
  return {worker.empty() ? std::filesystem::read_symlink("/proc/self/exe").replace_filename("hone-worker")
                         : worker,
          setup, std::move(shouldStop), timeouts};
}

WorkerMeasurer measurerFor(const Model& model, const Target& target, int threads,
                           const std::filesystem::path& worker, const MeasureOptions& options,
                           std::function<bool()> shouldStop) {
  return measurerFor({target, threads == 0 ? usableCores() : threads, weightBytesOf(model), options.cache,
                      options.number.value_or(0)},
                     worker, options.timeoutSeconds, std::move(shouldStop));
}

int64_t weightBytesOf(const Model& model) {
  int64_t bytes = 0;
  for (const Task& task : model.tasks) {
    for (const Parameter& parameter : task.kernel->parameters) {
      bytes += parameter.isWeight ? parameter.type.byteCount() * std::ssize(task.nodes) : 0;
    }
  }
  return bytes;
}

}  // namespace hone
