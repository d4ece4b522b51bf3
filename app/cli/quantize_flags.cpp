#include "app/cli/quantize_flags.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "app/cli/field_flags.h"
#include "driver/precision/calibration.h"
#include "driver/precision/plan_file.h"
#include "driver/run/library.h"
#include "support/require.h"

namespace hone::cli {
namespace {

constexpr std::array kChoiceNames{"int8", "float: faster", "float: more accurate", "float: as asked"};

constexpr auto kFlagsOfBoth = std::to_array<std::string_view>(
    {"--calibration", "--max-samples", "--float-layer", "--save-quantization"});

Json milliseconds(std::optional<double> seconds) { return seconds ? Json(*seconds * 1e3) : Json(); }

void printPrecision(const PrecisionReport& report) {
  const PrecisionBuild& chosen = report.builds[report.chosen];
  Table rows = {{"Layer", "Float (ms)", "Chosen (ms)", "Effect", "Runs in"}};
  for (const PrecisionLayer& layer : report.layers) {
    const Precision precision = chosen.precisionOf(layer.name);
    const PrecisionLayer::Cost& cost = layer.costs.at(precision);
    rows.push_back(
        {layer.name, fmt::format("{:.3f}", layer.costs.at(Precision::Float32).seconds * 1e3),
         fmt::format("{:.3f}", cost.seconds * 1e3),
         cost.effect > 0 ? fmt::format("{:.1e}", cost.effect) : "-",
         fmt::format("{}{}", nameOf(precision), layer.isPinned ? ": it leads to a decision" : "")});
  }
  if (report.layers.empty()) {
    fmt::print("The model has no float32 product with constant weights that is large enough to lower.\n");
    return;
  }
  printTable(rows);
  fmt::print(
      "\n{} of {} layers are lowered. The model takes {:.3f} ms, and runs at {:.2f}x its float32 speed.\n",
      chosen.precisions.size(), report.layers.size(), chosen.seconds * 1e3, report.speedOf(chosen));
  fmt::print(
      "Its largest error is {:.2g}, on {} sample(s), of which {} were held out. A bound of {:g} allows "
      "{:.2g} there.\n",
      chosen.error, report.samples, report.heldOut, report.maxError, report.allowedError);
  if (report.judgesInnerTensors) {
    fmt::print(
        "Some outputs follow a decision, such as a class, so the float tensors before that were judged.\n");
  }
  if (report.samples < PrecisionReport::kSamplesToTrust) {
    fmt::print("These samples are too few to trust, so the margin is wide. Give {} or more varied ones.\n",
               PrecisionReport::kSamplesToTrust);
  }
}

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
  CLI::Option* maxError = addFlag(command, fieldNamed(fieldsOf(bound), "max_error"))->default_str("");
  maxError->group(quantize->get_group())->excludes(quantize);
  for (CLI::Option* other : others) {
    other->group(quantize->get_group());
    if (std::ranges::count(kFlagsOfBoth, other->get_name()) == 0) {
      other->needs(quantize);
    }
  }
  for (CLI::Option* lowering : {quantize, maxError}) {
    lowering->excludes("--quantization", "--precision");
  }
  parsed = &command;
}

void QuantizeFlags::checkFiles(const InputFiles& inputs) const {
  if (type.empty() && !isGiven(*parsed, "--max-error")) {
    for (const std::string_view flag : kFlagsOfBoth) {
      require(!isGiven(*parsed, flag), "{} requires --quantize or --max-error", flag);
    }
    return;
  }
  if (!savedPlan.empty()) {
    requireReplaceable(savedPlan, FileKind::QuantizationPlan, inputs);
  }
  require(isGiven(*parsed, "--samples") || isGiven(*parsed, "--calibration"),
          "{} needs real inputs: give --samples or --calibration",
          type.empty() ? "--max-error" : "--quantize");
  requireCanLoadCompiled();
}

Lowering QuantizeFlags::apply(Model& model, const CompileOptions& compiling, const Progress& progress) const {
  Lowering lowering;
  QuantizationPlan plan;
  if (!type.empty()) {
    plan = lowering.quantization.emplace(studyQuantization(model, options, compiling, progress)).plan();
  } else if (isGiven(*parsed, "--max-error")) {
    PrecisionOptions wanted = bound;
    for (const std::string& layer : options.floatLayers) {
      wanted.fixedLayers[layer] = Precision::Float32;
    }
    const PrecisionReport& report = lowering.precision.emplace(
        studyPrecision(model, calibrationSamples(model, options), wanted, compiling, Curve::Off, progress));
    plan = report.planFor(report.builds[report.chosen].precisions);
  } else {
    return lowering;
  }
  if (!savedPlan.empty()) {
    writeQuantizationPlan(plan, savedPlan);
  }
  model = withQuantization(model, plan, progress);
  return lowering;
}

Json describePrecision(const std::optional<PrecisionReport>& report) {
  return report ? jsonOf(*report) : Json();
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

void printLowering(const Lowering& lowering) {
  if (lowering.precision) {
    printPrecision(*lowering.precision);
  }
  const std::optional<QuantizationReport>& report = lowering.quantization;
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
