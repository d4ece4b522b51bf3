#include "driver/compile.h"

#include "codegen/export.h"
#include "codegen/targets.h"
#include "schedule/sketch.h"
#include "store/records.h"
#include "support/error.h"
#include "support/text.h"

namespace hone {

std::vector<ChosenSchedule> chooseSchedules(const Model& model, const CompileOptions& options) {
  std::optional<TuningRecords> records;
  if (!options.tuningRecords.empty()) {
    records.emplace(options.tuningRecords);
  }
  const int threads = options.threads == 0 ? usableCores() : options.threads;
  std::vector<ChosenSchedule> chosen;
  for (const Task& task : model.tasks) {
    const auto tuned = records ? records->bestSchedule(*task.kernel, options.target, threads) : std::nullopt;
    chosen.push_back({tuned ? *tuned : defaultSchedule(*task.kernel, options.target), tuned.has_value()});
  }
  return chosen;
}

CompileReport compile(const Model& model, const CompileOptions& options, const std::filesystem::path& library,
                      const Progress& progress) {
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
  std::map<NodeId, size_t> kernelOf;
  for (const ChosenSchedule& chosen : chooseSchedules(model, options)) {
    progress.update("Scheduling", 0);
    const Task& task = model.tasks[kernels.size()];
    for (NodeId node : task.nodes) {
      kernelOf[node] = kernels.size();
    }
    kernels.push_back(lower(*task.kernel, chosen.schedule));
    report.tunedKernels += chosen.tuned ? 1 : 0;
  }
  const Plan plan = makePlan(model.finalGraph(), kernels, kernelOf);
  try {
    exportLibrary(plan, options.target, options.prefix, library, report.header, progress);
  } catch (const UserError& error) {
    throw UserError("cannot export {}: {}", library.string(), error.what());
  }
  report.kernels = static_cast<int>(kernels.size());
  report.libraryBytes = static_cast<int64_t>(std::filesystem::file_size(library));
  report.arenaBytes = plan.arenaBytes;
  return report;
}

}  // namespace hone
