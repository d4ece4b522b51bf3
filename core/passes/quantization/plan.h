#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace hone {

struct ValueRange {
  double low = 0;
  double high = 0;

  bool operator==(const ValueRange& other) const = default;
};

// Which layers Hone quantises, and how. An empty one leaves a model as it is.
struct QuantizationPlan {
  std::map<std::string, ValueRange> inputRanges;  // By the name that quantizableLayers gives.
  int weightBits = 8;                             // Or 7.
  std::set<uint64_t> weightHashes;  // Of the model that was calibrated, as hashesOfWeights gives them.

  bool operator==(const QuantizationPlan& other) const = default;
};

}  // namespace hone
