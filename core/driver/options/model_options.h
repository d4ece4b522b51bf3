#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "driver/model/model.h"

namespace hone {

struct Field;

// What decides the model that a file gives, as against how that is compiled. It is in the user's words, so
// that a mistake in them can be shown and mended.
struct ModelOptions {
  std::filesystem::path weights;  // Of a Darknet network; empty for those beside it.
  DarknetBatchNorm darknetBatchNorm = DarknetBatchNorm::Automatic;
  std::string inputShapes;  // These two as for parseInputShapes.
  std::string typicalShapes;
  std::vector<std::filesystem::path> samples;  // These two as in OpenOptions.
  bool plansForSamples = true;
  std::vector<std::string> inputTensors;
  std::vector<std::string> outputTensors;  // Empty for the model's own outputs.
  PassIds disabledPasses;
  std::set<std::string> choices;  // As for parseChoices.
  QuantizationPlan quantization;
  Precision precision = Precision::Float32;  // Of the layers that the plan does not name.

  bool operator==(const ModelOptions& other) const = default;
};

std::vector<Field> fieldsOf(ModelOptions& options);

OpenOptions openOptionsOf(const ModelOptions& options);  // Throws UserError on bad shapes or choices.

}  // namespace hone
