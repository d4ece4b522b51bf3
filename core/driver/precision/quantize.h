#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/compile/compile.h"
#include "driver/options/quantize_options.h"

namespace hone {

struct LayerReport {
  enum class Choice : uint8_t { Int8, Slower, Inaccurate, ByUser };
  // Their words in JSON.
  static constexpr std::array kChoiceKeys{"int8", "float_faster", "float_accuracy", "float_requested"};

  std::string name;
  std::string op;
  NodeId node = 0;  // In the graph before quantising.
  ValueRange inputRange;
  double signalToNoise = 0;  // In decibels, of this layer alone on the float model's inputs.
  // Measured inside whole models, with what is fused into it and the conversions before it.
  std::optional<double> floatSeconds;
  std::optional<double> int8Seconds;
  Choice choice = Choice::Int8;

  // Samples that leave its input at zero say nothing of its range.
  bool hasRange() const { return inputRange != ValueRange(); }
  bool operator==(const LayerReport& other) const = default;
};

struct QuantizationReport {
  std::vector<LayerReport> layers;
  int weightBits = 8;
  std::set<uint64_t> weightHashes;
  size_t samples = 0;
  std::optional<double> signalToNoise;  // Of the worst of the model's float outputs, if it has any.
  std::optional<double> floatSeconds;   // Of the whole model. Unset unless layers were timed.
  std::optional<double> chosenSeconds;

  QuantizationPlan plan() const;
  bool operator==(const QuantizationReport& other) const = default;
};

// Calibrates the model's layers, and chooses which to quantise. Times are for `compiling`, and are left out
// if this machine cannot run its target. Any quantising of `model` itself is disregarded. Throws UserError
// and Cancelled.
QuantizationReport studyQuantization(const Model& model, QuantizeOptions options,
                                     const CompileOptions& compiling, const Progress& progress = {});

// The same model under another plan.
inline Model withQuantization(const Model& model, const QuantizationPlan& plan,
                              const Progress& progress = {}) {
  Model quantized = modelOfGraph(model, model.steps[0].graph, plan, model.disabledPasses, progress);
  quantized.fallback = model.fallback;
  return quantized;
}

}  // namespace hone
