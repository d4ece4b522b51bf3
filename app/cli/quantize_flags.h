#pragma once

#include <optional>
#include <string>

#include "app/cli/commands.h"
#include "app/cli/report.h"
#include "driver/precision/quantize.h"
#include "driver/precision/study.h"
#include "support/replace_file.h"

namespace hone::cli {

// What was found by --quantize or by --max-error, if either was given.
struct Lowering {
  std::optional<QuantizationReport> quantization;
  std::optional<PrecisionReport> precision;
};

// Those two, and the flags that go with them.
struct QuantizeFlags {
  std::string type;
  std::string savedPlan;
  QuantizeOptions options;
  PrecisionOptions bound;
  const CLI::App* parsed = nullptr;

  void addTo(CLI::App& command);
  // Throws UserError if there are no samples, the plan cannot be saved, or the temporary folder cannot run
  // the calibration.
  void checkFiles(const InputFiles& inputs) const;
  // If they ask for it, lowers `model`, and saves the plan.
  Lowering apply(Model& model, const CompileOptions& compiling, const Progress& progress) const;
};

Json describeQuantization(const std::optional<QuantizationReport>& report);
Json describePrecision(const std::optional<PrecisionReport>& report);
void printLowering(const Lowering& lowering);

}  // namespace hone::cli
