#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "codegen/library/library_file.h"
#include "driver/compile/compile.h"
#include "driver/options/export_options.h"
#include "driver/run/library_timing.h"
#include "driver/verify/verify.h"
#include "support/replace_file.h"

namespace hone {

struct ExportReport {
  CompileReport compiled;
  std::filesystem::path cExample;  // Each is empty unless it was asked for.
  std::filesystem::path pythonLoader;
  // Copies of an earlier header, example or loader that may have been edited.
  std::vector<std::filesystem::path> keptFiles;
  std::vector<std::string> cpuFeatures;
  SystemNeeds needs;
  // Set if it was checked. The time is on `threads` threads.
  std::optional<Verification> verification;
  std::optional<TimeStatistics> time;
  int threads = 0;
  size_t checkedSamples = 0;  // With none, the inputs were random.
};

// The library failed its check, and no file was replaced.
class ExportRefused : public std::runtime_error {
 public:
  ExportRefused(const std::filesystem::path& library, std::string_view inputs, Divergence found);

  Divergence divergence;
};

// The library, the header and the examples that were asked for: as requireReplaceable, for each.
void requireExportable(const ExportOptions& output, const InputFiles& inputs);

// On failure or cancellation, earlier files stay whole.
ExportReport exportModel(const Model& model, const CompileOptions& options, const ExportOptions& output,
                         const Progress& progress = {});

}  // namespace hone
