#include "driver/tune/measuring.h"

#include "codegen/gpu/device.h"
#include "codegen/targets.h"
#include "measure/remote/runner_pool.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr double kSecondsOnNetwork = 20;  // For sending a kernel's weights, or fetching its output.

std::filesystem::path workerProgram(const std::filesystem::path& given) {
  return given.empty() ? std::filesystem::read_symlink("/proc/self/exe").replace_filename("hone-worker")
                       : given;
}

Timeouts timeoutsOf(std::optional<double> seconds) {
  return {.build = seconds.value_or(Timeouts().build), .run = seconds};
}

}  // namespace

WorkerMeasurer measurerFor(const MeasureSetup& setup, const std::filesystem::path& worker,
                           std::optional<double> timeoutSeconds, std::function<bool()> shouldStop) {
  requireRunnable(setup.target, "tune with a --runner that can");
  if (const Gpu& gpu = setup.target.gpu; setup.target.hasGpu() && gpu.model != presenceOf(gpu.api).model()) {
    throw UserError("this machine's GPU is {}, so it cannot measure for {}", presenceOf(gpu.api).model(),
                    setup.target.name());
  }
  return {workerProgram(worker), setup, std::move(shouldStop), timeoutsOf(timeoutSeconds)};
}

WorkerMeasurer measurerFor(const Model& model, const Target& target, int threads,
                           const std::filesystem::path& worker, const MeasureOptions& options,
                           std::function<bool()> shouldStop) {
  return measurerFor({target, threads == 0 ? usableCores() : threads, weightBytesOf(model), options.cache,
                      options.number.value_or(0)},
                     worker, options.timeoutSeconds, std::move(shouldStop));
}

std::unique_ptr<Measurer> measurerFor(const Model& model, const TuneOptions& options,
                                      const std::function<bool()>& shouldStop) {
  const MeasureOptions& measuring = options.measuring;
  if (measuring.runners.empty()) {
    return std::unique_ptr<Measurer>(new WorkerMeasurer(
        measurerFor(model, options.target, options.threads, options.worker, measuring, shouldStop)));
  }
  Timeouts timeouts = timeoutsOf(measuring.timeoutSeconds);
  timeouts.runMargin += kSecondsOnNetwork;
  timeouts.build += kSecondsOnNetwork;
  return std::make_unique<RunnerPool>(measuring.runners, [&](const std::string& command) {
    const MeasureSetup setup{options.target,
                             options.threads,
                             weightBytesOf(model),
                             measuring.cache,
                             measuring.number.value_or(0),
                             command,
                             measuring.runnerCpu};
    return std::make_unique<WorkerMeasurer>(workerProgram(options.worker), setup, shouldStop, timeouts);
  });
}

int64_t weightBytesOf(const Kernel& kernel) {
  int64_t bytes = 0;
  for (const Parameter& parameter : kernel.parameters) {
    bytes += parameter.isWeight ? parameter.type.byteCount() : 0;
  }
  return bytes;
}

int64_t weightBytesOf(const Model& model) {
  int64_t bytes = 0;
  for (const Task& task : model.tasks) {
    bytes += weightBytesOf(*task.kernel) * std::ssize(task.nodes);
  }
  return bytes;
}

}  // namespace hone
