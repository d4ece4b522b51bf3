#include "driver/compile/compile.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>

#include "codegen/library/export.h"
#include "driver/compile/compile_cache.h"
#include "driver/compile/fallback.h"
#include "driver/model/choices.h"
#include "expr/text.h"
#include "kernel/flops.h"
#include "support/extension.h"
#include "support/log.h"
#include "support/replace_file.h"
#include "support/require.h"
#include "support/text.h"

namespace hone {
namespace {

constexpr Logger kLog("compile");

LoweredVariants lowerTask(const Task& task, const std::vector<ChosenSchedule>& variants,
                          const Target& target) {
  LoweredVariants lowered;
  for (const ChosenSchedule& chosen : variants) {
    lowered.push_back({chosen.variant.guard, *loopsOf(task, chosen, target)});
  }
  return lowered;
}

// Adds the kernels that only it has.
FinalGraph addFallback(const ScheduledFallback& fallback, const Target& target,
                       std::vector<LoweredVariants>& kernels, std::vector<KernelLabel>& labels) {
  const Model& model = fallback.model;
  FinalGraph graph{model.finalGraph(), model.memory, fallback.sharedTasks, model.dimensionNames};
  for (size_t i = 0; const Task& task : model.tasks) {
    std::ranges::for_each(task.nodes, [&](NodeId node) { graph.kernelOf[node] = kernels.size(); });
    kernels.push_back(lowerTask(task, fallback.variants[i++], target));
    labels.push_back({.name = task.name + "_fallback",
                      .fingerprint = fingerprintOf(*task.kernel),
                      .flops = task.flops,
                      .flopsFormula = toText(flopsFormulaOf(*task.general)),
                      .isFallback = true});
  }
  kLog.debug("the fallback graph adds {} kernels", model.tasks.size());
  return graph;
}

std::filesystem::path headerOf(std::filesystem::path library) { return library.replace_extension(".h"); }

bool isFileName(std::string_view name) {
  return name != "." && name != ".." &&
         std::ranges::none_of(name, [](unsigned char letter) { return letter == '/' || letter < ' '; });
}

}  // namespace

std::shared_ptr<const LoweredKernel> loopsOf(const Task& task, const ChosenSchedule& chosen,
                                             const Target& target) {
  try {
    return chosen.lowered ? chosen.lowered
                          : std::make_shared<LoweredKernel>(
                                lower(task.kernelOf(chosen.variant), chosen.schedule, target));
  } catch (const UserError& error) {
    throw UserError("cannot apply the schedule of {}: {}", task.name, error.what());
  }
}

void requireLibraryReplaceable(const std::filesystem::path& library, const InputFiles& inputs) {
  requireReplaceable(library, FileKind::Library, inputs);
  require(!hasExtension(library, ".h"), "{} is the header's name; name the library NAME.so",
          library.string());
  requireReplaceable(headerOf(library), FileKind::Header, inputs);
}

CompileReport compile(const Model& model, const CompileOptions& options, const std::filesystem::path& library,
                      const Progress& progress,
                      const std::function<void(const std::filesystem::path&)>& review) {
  if (!isIdentifier(options.prefix) || options.prefix == "hone_rt") {
    throw UserError("the prefix '{}' must be a C identifier other than 'hone_rt'", options.prefix);
  }
  require(isFileName(options.soname),
          "the soname '{}' must be a file's name with no folder, such as libnet.so.1", options.soname);
  requireLibraryReplaceable(library, {model.file, options.tuningRecords});
  CompileReport report{.library = library, .header = headerOf(library)};
  std::future<Model> unscheduled;
  if (model.fallback) {
    unscheduled = std::async(std::launch::async, [&] { return fallbackOf(model, {.stop = progress.stop}); });
  }
  std::vector<LoweredVariants> kernels;
  std::vector<KernelLabel> labels;
  std::map<NodeId, size_t> kernelOf;
  for (const std::vector<ChosenSchedule>& variants : chooseVariants(model, options, progress.stop)) {
    progress.update("Scheduling", 0);
    const Task& task = model.tasks[kernels.size()];
    for (NodeId node : task.nodes) {
      kernelOf[node] = kernels.size();
    }
    kernels.push_back(lowerTask(task, variants, options.target));
    const ChosenSchedule& chosen = report.schedules.emplace_back(*std::ranges::find(
        variants, VariantKind::Typical, [](const ChosenSchedule& each) { return each.variant.kind; }));
    report.variants += static_cast<int>(variants.size());
    for (const ChosenSchedule& each : variants) {
      kLog.debug("{}: {} for {}, if {}", task.name,
                 each.tuned ? fmt::format("record from run {}", each.run) : "no record", each.variant.sizes,
                 toText(each.variant.guard));
      kLog.trace("{}", toText(each.schedule));
    }
    labels.push_back({task.name, fingerprintOf(*task.kernel), task.flops, chosen.tuned,
                      toText(flopsFormulaOf(*task.general))});
    report.tunedKernels += chosen.tuned ? 1 : 0;
  }
  report.kernels = static_cast<int>(kernels.size());
  std::optional<ScheduledFallback> fallback;
  std::optional<FinalGraph> fallbackGraph;
  if (model.fallback) {
    try {
      fallback = scheduleFallback(unscheduled.get(), model, report.schedules, options.target, progress.stop);
      fallbackGraph.emplace(addFallback(*fallback, options.target, kernels, labels));
    } catch (const UserError& error) {
      kLog.warning("open dimensions that broadcast must be equal, as otherwise: {}", error.what());
    }
  }
  Plan plan =
      makePlan({model.finalGraph(), model.memory, std::move(kernelOf), model.dimensionNames, model.metadata},
               kernels, std::move(labels), fallbackGraph);
  plan.choices = changedAnswersOf(model);
  const auto isWithinLimit = [&](int64_t bytes) {
    return options.maxLibraryBytes == 0 || bytes <= options.maxLibraryBytes;
  };
  report.preparedBytes = plan.weights.preparedBytes;
  require(isWithinLimit(report.preparedBytes), "the prepared weights come to {} bytes, over the limit of {}",
          report.preparedBytes, options.maxLibraryBytes);
  const auto checkAndReview = [&](const std::filesystem::path& finished) {
    report.libraryBytes = static_cast<int64_t>(std::filesystem::file_size(finished));
    require(isWithinLimit(report.libraryBytes), "the library came to {} bytes, over the limit of {}",
            report.libraryBytes, options.maxLibraryBytes);
    if (review) {
      review(finished);
    }
  };
  try {
    exportLibrary(plan, options.target, options.prefix, library, report.header, progress, checkAndReview,
                  options.soname, options.cache ? &options.cache->code() : nullptr);
  } catch (const UserError& error) {
    throw UserError("cannot export {}: {}", library.string(), error.what());
  }
  report.arenaBytes = plan.typicalBytes();
  return report;
}

}  // namespace hone
