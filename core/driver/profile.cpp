#include "driver/profile.h"

#include <algorithm>

#include "driver/library_timing.h"
#include "driver/run_inputs.h"
#include "support/progress_part.h"

namespace hone {
namespace {

constexpr double kSeconds = 1;
constexpr int kMinRuns = 5;
constexpr int kMaxRuns = 1000;
constexpr size_t kMaxSamples = 20'000'000;  // Runs beyond these would only fill memory.

// For each call, its time in each run.
std::vector<std::vector<double>> sampleCalls(Library& library, std::span<const Tensor> inputs, int runs,
                                             const Progress& progress) {
  std::vector<std::vector<double>> samples(library.description().calls.size());
  std::vector<double> marks(samples.size() + 1);
  const Stopwatch clock;
  const Library::Observer mark = [&](size_t finished, std::byte*) { marks[finished] = clock.seconds(); };
  for (int run = 0; run < runs; ++run) {
    progress.update("Profiling", static_cast<double>(run) / runs);
    library.run(inputs, mark);
    for (size_t call = 0; call < samples.size(); ++call) {
      samples[call].push_back(marks[call + 1] - marks[call]);
    }
  }
  return samples;
}

}  // namespace

Profile profileLibrary(Library& library, std::span<const Tensor> inputs, int runs, const Progress& progress) {
  const LibraryDescription& description = library.description();
  const double roughSeconds = warmUp(library, inputs);
  if (runs == 0) {
    runs = static_cast<int>(std::clamp<double>(kSeconds / roughSeconds, kMinRuns, kMaxRuns));
  }
  Profile profile{.runs = std::min(runs, static_cast<int>(kMaxSamples / (description.calls.size() + 1)))};
  for (const KernelLabel& kernel : description.kernels) {
    profile.tasks.push_back({.name = kernel.name, .tuned = kernel.tuned});
  }
  for (std::vector<double>& samples : sampleCalls(library, inputs, profile.runs, progress)) {
    const size_t kernel = description.calls[profile.callSeconds.size()];
    const double seconds = profile.callSeconds.emplace_back(statisticsOf(std::move(samples)).median);
    TaskProfile& task = profile.tasks[kernel];
    ++task.uses;
    task.flops += description.kernels[kernel].flops;
    task.seconds += seconds;
    profile.seconds += seconds;
  }
  for (TaskProfile& task : profile.tasks) {
    task.share = profile.seconds > 0 ? task.seconds / profile.seconds : 0;
  }
  return profile;
}

Profile profileModel(const Model& model, const CompileOptions& options, const Progress& progress) {
  Library library = loadCompiled(model, options, partOf(progress, 0, 0.7));
  Profile profile = profileLibrary(library, randomInputs(library.inputs()), 0, partOf(progress, 0.7, 1));
  for (size_t call = 0; const NodePtr& node : model.finalGraph().nodes()) {
    if (node->op == kKernelOp) {
      profile.nodeSeconds[node->id] = profile.callSeconds.at(call++);
    }
  }
  return profile;
}

}  // namespace hone
