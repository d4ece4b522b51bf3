#pragma once

#include <optional>
#include <string>

#include "app/cli/commands.h"
#include "app/cli/report.h"
#include "driver/precision/quantize.h"
#include "support/replace_file.h"

namespace hone::cli {

// --quantize and the flags that go with it.
struct QuantizeFlags {
  std::string type;
  std::string savedPlan;
  QuantizeOptions options;
  const CLI::App* parsed = nullptr;

  void addTo(CLI::App& command);
  // Throws UserError if there are no samples, the plan cannot be saved, or the temporary folder cannot run
  // the calibration.
  void checkFiles(const InputFiles& inputs) const;
  // If they ask for it, quantises `model`, and saves the plan.
  std::optional<QuantizationReport> apply(Model& model, const CompileOptions& compiling,
                                          const Progress& progress) const;
};

Json describeQuantization(const std::optional<QuantizationReport>& report);
void printQuantization(const std::optional<QuantizationReport>& report);

}  // namespace hone::cli
