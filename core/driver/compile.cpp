#include "driver/compile.h"

#include "codegen/export.h"
#include "schedule/sketch.h"
#include "support/error.h"
#include "support/text.h"

namespace hone {
namespace {

LoweredKernel lowerTask(const Task& task, const ChosenSchedule& chosen, const Target& target) {
  try {
    return lower(*task.general, chosen.schedule, target);
  } catch (const UserError& error) {
    throw UserError("cannot apply the schedule of {}: {}", task.name, error.what());
  }
}

}  // namespace

CompileReport compile(const Model& model, const CompileOptions& options, const std::filesystem::path& library,
                      const Progress& progress,
                      const std::function<void(const std::filesystem::path&)>& review) {
  if (!isIdentifier(options.prefix) || options.prefix == "hone_rt") {
    throw UserError("the prefix '{}' must be a C identifier other than 'hone_rt'", options.prefix);
  }
  CompileReport report{.library = library, .header = std::filesystem::path(library).replace_extension(".h")};
  for (const std::filesystem::path& other : {report.header, model.file, options.tuningRecords}) {
    if (std::error_code absent; library == other || std::filesystem::equivalent(library, other, absent)) {
      throw UserError("{} is also the header, the model or the records; name the library NAME.so",
                      library.string());
    }
  }
  std::vector<LoweredKernel> kernels;
  std::vector<KernelLabel> labels;
  std::map<NodeId, size_t> kernelOf;
  report.schedules = chooseSchedules(model, options);
  for (const ChosenSchedule& chosen : report.schedules) {
    progress.update("Scheduling", 0);
    const Task& task = model.tasks[kernels.size()];
    for (NodeId node : task.nodes) {
      kernelOf[node] = kernels.size();
    }
    kernels.push_back(lowerTask(task, chosen, options.target));
    labels.push_back({task.name, fingerprintOf(*task.kernel), task.flops, chosen.tuned});
    report.tunedKernels += chosen.tuned ? 1 : 0;
  }
  const Plan plan = makePlan(model.finalGraph(), kernels, std::move(labels), kernelOf, model.dimensionNames);
  const auto checkAndReview = [&](const std::filesystem::path& finished) {
    report.libraryBytes = static_cast<int64_t>(std::filesystem::file_size(finished));
    if (options.maxLibraryBytes != 0 && report.libraryBytes > options.maxLibraryBytes) {
      throw UserError("the library came to {} bytes, over the limit of {}", report.libraryBytes,
                      options.maxLibraryBytes);
    }
    if (review) {
      review(finished);
    }
  };
  try {
    exportLibrary(plan, options.target, options.prefix, library, report.header, progress, checkAndReview);
  } catch (const UserError& error) {
    throw UserError("cannot export {}: {}", library.string(), error.what());
  }
  report.kernels = static_cast<int>(kernels.size());
  report.arenaBytes = plan.typicalBytes();
  return report;
}

}  // namespace hone
