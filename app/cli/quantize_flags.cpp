#include "app/cli/quantize_flags.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "app/cli/field_flags.h"
#include "driver/precision/plan_file.h"
#include "driver/run/library.h"
#include "support/require.h"

namespace hone::cli {
namespace {

constexpr std::array kChoiceNames{"int8", "float: faster", "float: more accurate", "float: as asked"};

Json milliseconds(std::optional<double> seconds) { return seconds ? Json(*seconds * 1e3) : Json(); }

}  // namespace

void QuantizeFlags::addTo(CLI::App& command) {
  CLI::Option* quantize = command.add_option("--quantize", type, "Quantise the layers where that pays")
                              ->check(CLI::IsMember({"int8"}))
                              ->group("Quantising");
  std::vector<CLI::Option*> others = addFlags(command, fieldsOf(options));
  others.push_back(
      command
          .add_option_function<std::string>(
              "--calibration", [this](const std::string& file) { options.calibration = file; },
              "Calibrate on these inputs, stacked along a first dimension, in place of --samples")
          ->type_name("FILE.npz"));
  others.push_back(
      command
          .add_option("--save-quantization", savedPlan, "Write the ranges and choices, for --quantization")
          ->type_name("FILE"));
  for (CLI::Option* other : others) {
    other->needs(quantize)->group(quantize->get_group());
  }
  quantize->excludes("--quantization");
  parsed = &command;
}

void QuantizeFlags::checkFiles(const InputFiles& inputs) const {
  if (!savedPlan.empty()) {
    requireReplaceable(savedPlan, FileKind::QuantizationPlan, inputs);
  }
  if (!type.empty()) {
    require(isGiven(*parsed, "--samples") || isGiven(*parsed, "--calibration"),
            "--quantize needs real inputs: give --samples or --calibration");
    requireCanLoadCompiled();
  }
}

std::optional<QuantizationReport> QuantizeFlags::apply(Model& model, const CompileOptions& compiling,
                                                       const Progress& progress) const {
  if (type.empty()) {
    return std::nullopt;
  }
  QuantizationReport report = studyQuantization(model, options, compiling, progress);
  if (!savedPlan.empty()) {
    writeQuantizationPlan(report.plan(), savedPlan);
  }
  model = withQuantization(model, report.plan(), progress);
  return report;
}

Json describeQuantization(const std::optional<QuantizationReport>& report) {
  if (!report) {
    return {};
  }
  Json layers = Json::array();
  for (const LayerReport& layer : report->layers) {
    layers.push_back({{"name", layer.name},
                      {"op", layer.op},
                      {"input_range", {layer.inputRange.low, layer.inputRange.high}},
                      {"snr_db", layer.signalToNoise},
                      {"float_ms", milliseconds(layer.floatSeconds)},
                      {"int8_ms", milliseconds(layer.int8Seconds)},
                      {"choice", LayerReport::kChoiceKeys.at(static_cast<size_t>(layer.choice))}});
  }
  return {{"samples", report->samples},
          {"snr_db", report->signalToNoise ? Json(*report->signalToNoise) : Json()},
          {"float_ms", milliseconds(report->floatSeconds)},
          {"chosen_ms", milliseconds(report->chosenSeconds)},
          {"layers", layers}};
}

void printQuantization(const std::optional<QuantizationReport>& report) {
  if (!report) {
    return;
  }
  const auto time = [](std::optional<double> seconds) {
    return seconds ? fmt::format("{:.3f}", *seconds * 1e3) : "-";
  };
  Table rows = {{"Layer", "SNR (dB)", "Float (ms)", "Int8 (ms)", "Runs in"}};
  for (const LayerReport& layer : report->layers) {
    rows.push_back({layer.name, fmt::format("{:.1f}", layer.signalToNoise), time(layer.floatSeconds),
                    time(layer.int8Seconds), kChoiceNames.at(static_cast<size_t>(layer.choice))});
  }
  printTable(rows);
  fmt::print("\n{} of {} layers run in int8, calibrated on {} samples.\n", report->plan().inputRanges.size(),
             report->layers.size(), report->samples);
  if (report->signalToNoise) {
    fmt::print("The outputs' signal-to-noise ratio is {:.1f} dB.\n", *report->signalToNoise);
  }
  if (report->chosenSeconds) {
    fmt::print("The model takes {} ms, and {} ms in float.\n", time(report->chosenSeconds),
               time(report->floatSeconds));
  } else {
    fmt::print("Nothing was timed, so a layer may be slower than in float.\n");
  }
}

}  // namespace hone::cli
