#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "kernel/precision.h"

namespace hone {

struct ValueRange {
  double low = 0;
  double high = 0;

  bool operator==(const ValueRange& other) const = default;
};

using LayerPrecisions = std::map<std::string, Precision>;  // By the name that narrowableLayers gives.

// Which layers Hone quantises, and how. An empty one leaves a model as it is.
struct QuantizationPlan {
  std::map<std::string, ValueRange> inputRanges;  // By the name that quantizableLayers gives.
  int weightBits = 8;                             // Or 7.
  std::set<uint64_t> weightHashes;                // Of the model that was measured, for wasCalibratedOn.
  LayerPrecisions precisions;                     // For layers that find their scales as they run.
  Precision ofOtherLayers = Precision::Float32;   // It comes from the model's options, and is not saved here.

  bool namesLayers() const { return !inputRanges.empty() || !precisions.empty(); }
  bool operator==(const QuantizationPlan& other) const = default;
};

}  // namespace hone
