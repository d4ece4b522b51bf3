#pragma once

#include <vector>

#include "passes/quantization/plan.h"

namespace hone {

struct Field;

struct PrecisionOptions {
  double maxError = 0.01;       // The norm of an output's difference from float32, over that one's norm.
  LayerPrecisions fixedLayers;  // The user's own choices.

  bool operator==(const PrecisionOptions& other) const = default;
};

std::vector<Field> fieldsOf(PrecisionOptions& options);

}  // namespace hone
