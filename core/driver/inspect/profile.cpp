#include "driver/inspect/profile.h"

#include <algorithm>

#include "driver/run/library_timing.h"
#include "driver/run/run_inputs.h"
#include "expr/parser.h"
#include "graph/control.h"
#include "graph/storage.h"
#include "support/progress_part.h"

namespace hone {
namespace {

constexpr double kSeconds = 1;
constexpr int kMinRuns = 5;
constexpr int kMaxRuns = 1000;
constexpr size_t kMaxSamples = 20'000'000;  // Runs beyond these would only fill memory.

// A kernel's arithmetic at the sizes of each call.
class FlopCounter {
 public:
  // A kernel with no formula is known only at the typical sizes.
  FlopCounter(const KernelLabel& kernel, bool isTypical)
      : formula_(constant(DType::Float64, isTypical ? kernel.flops : 0.0)) {
    SymbolValues symbols;
    renameSymbols(kernel.flopsFormula,
                  [&](const std::string& name) { return symbols.emplace(name, 1).first->first; });
    for (const auto& [name, estimate] : symbols) {
      positions_[name] = std::stoull(name.substr(1));
    }
    if (!kernel.flopsFormula.empty()) {
      formula_ = Parser(kernel.flopsFormula, {}, symbols).expression();
    }
  }

  double flopsAt(const int64_t* symbols) const {
    SymbolValues values;
    for (const auto& [name, position] : positions_) {
      values[name] = symbols[position];
    }
    return bindSymbols(formula_, values)->value.real;
  }

 private:
  Expr formula_;
  std::map<std::string, size_t> positions_;
};

struct CallWork {
  int64_t repeats = 0;  // In one run.
  double flops = 0;     // Likewise.
};

void countWork(Library& library, std::span<const Tensor> inputs, std::span<CallWork> calls) {
  const LibraryDescription& description = library.description();
  const bool isTypical = std::ranges::equal(inputs, description.inputs, {}, &Tensor::type, typicalType);
  std::vector<FlopCounter> counters;
  for (const KernelLabel& kernel : description.kernels) {
    counters.emplace_back(kernel, isTypical);
  }
  const Library::Observer count = [&](size_t finished, std::byte*) {
    if (finished > 0) {
      ++calls[finished - 1].repeats;
      calls[finished - 1].flops +=
          counters[description.calls[finished - 1]].flopsAt(library.observedSymbols());
    }
  };
  library.run(inputs, count, /*readsResults=*/false);
}

}  // namespace

std::vector<double> timeEachCall(Library& library, std::span<const Tensor> inputs, int runs,
                                 const Progress& progress) {
  std::vector samples(library.description().calls.size(), std::vector<double>(runs));
  const Stopwatch clock;
  double last = 0;
  int run = 0;
  const Library::Observer mark = [&](size_t finished, std::byte*) {
    const double now = clock.seconds();
    if (finished > 0) {
      samples[finished - 1][run] += now - last;
    }
    last = now;
  };
  for (; run < runs; ++run) {
    progress.update("Profiling", static_cast<double>(run) / runs);
    library.run(inputs, mark, /*readsResults=*/false);
  }
  std::vector<double> medians(samples.size());
  std::ranges::transform(samples, medians.begin(),
                         [](std::vector<double>& each) { return statisticsOf(std::move(each)).median; });
  return medians;
}

Profile profileLibrary(Library& library, std::span<const Tensor> inputs, int runs, const Progress& progress) {
  const LibraryDescription& description = library.description();
  std::vector<CallWork> calls(description.calls.size());
  countWork(library, inputs, calls);  // It also pages in the weights.
  const double roughSeconds = timeOnce(library, inputs);
  if (runs == 0) {
    runs = static_cast<int>(std::clamp<double>(kSeconds / roughSeconds, kMinRuns, kMaxRuns));
  }
  Profile profile{.runs = std::min(runs, static_cast<int>(kMaxSamples / (description.calls.size() + 1)))};
  for (const KernelLabel& kernel : description.kernels) {
    profile.tasks.push_back({.name = kernel.name, .tuned = kernel.tuned});
  }
  profile.callSeconds = timeEachCall(library, inputs, profile.runs, progress);
  for (size_t call = 0; const CallWork& work : calls) {
    const size_t kernel = description.calls[call];
    const double seconds = profile.callSeconds[call++];
    TaskProfile& task = profile.tasks[kernel];
    task.uses += work.repeats;
    task.flops += work.flops;
    task.seconds += seconds;
    profile.seconds += seconds;
  }
  for (size_t kernel = profile.tasks.size(); kernel-- > 0;) {
    if (description.kernels[kernel].isFallback && profile.tasks[kernel].uses == 0) {
      profile.tasks.erase(profile.tasks.begin() + static_cast<ptrdiff_t>(kernel));
    }
  }
  for (TaskProfile& task : profile.tasks) {
    task.share = profile.seconds > 0 ? task.seconds / profile.seconds : 0;
  }
  return profile;
}

Profile profileModel(const Model& model, const CompileOptions& options, const Progress& progress) {
  Library library = loadCompiled(model, options, partOf(progress, 0, 0.7));
  Profile profile = profileLibrary(library, typicalInputs(model, library), 0, partOf(progress, 0.7, 1));
  size_t call = 0;
  forEachNodeWithin(model.finalGraph(), [&](const Graph&, const NodePtr& node) {
    if (isCall(*node)) {
      profile.nodeSeconds[node->id] = profile.callSeconds.at(call++);
    }
  });
  return profile;
}

}  // namespace hone
