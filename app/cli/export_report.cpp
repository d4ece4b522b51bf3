#include "app/cli/export_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "app/cli/library_report.h"

namespace hone::cli {

Json withExportFields(Json result, const ExportReport& report) {
  result.update({{"cpu_features", report.cpuFeatures},
                 {"glibc", report.needs.glibc},
                 {"system_libraries", report.needs.libraries}});
  if (!report.cExample.empty()) {
    result["c_example"] = report.cExample.string();
  }
  if (!report.pythonLoader.empty()) {
    result["python_loader"] = report.pythonLoader.string();
  }
  if (!report.keptFiles.empty()) {
    result["kept_files"] = std::vector<std::string>(report.keptFiles.begin(), report.keptFiles.end());
  }
  if (report.verification) {
    result["check"] = toJson(*report.verification);
    result["check"]["samples"] = report.checkedSamples;
    result["time_ms"] = millisecondsJson(report.time.value());
  }
  return result;
}

void printExport(const ExportReport& report) {
  fmt::print("It needs glibc {} or later{}{}.\n", report.needs.glibc,
             report.cpuFeatures.empty() ? "" : ", and a CPU with ", fmt::join(report.cpuFeatures, ", "));
  for (const std::filesystem::path& file : {report.cExample, report.pythonLoader}) {
    if (!file.empty()) {
      fmt::print("Wrote {}.\n", file.string());
    }
  }
  if (report.time) {
    const std::optional<Difference>& drift = report.verification.value().fromUnoptimised;
    const size_t samples = report.checkedSamples;
    const std::string inputs =
        samples == 0 ? "random inputs" : fmt::format("{} sample{}", samples, samples == 1 ? "" : "s");
    fmt::print("It agrees with {} on {}, and takes {:.3f} ms on {} thread{}.\n",
               drift ? "the reference kernel by kernel" : "the unoptimised graph", inputs,
               report.time->median * 1e3, report.threads, report.threads == 1 ? "" : "s");
    if (drift) {
      fmt::print("The model rounds, and an output is up to {:.3g} from the unoptimised graph's.\n",
                 drift->maxError);
    }
  }
}

}  // namespace hone::cli
