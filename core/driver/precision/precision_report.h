#pragma once

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "passes/quantization/plan.h"

namespace hone {

struct PrecisionLayer {
  // What it comes to in one precision.
  struct Cost {
    double seconds = 0;  // Inside the whole model, with what is fused into it.
    double effect = 0;   // The outputs' error, if this layer alone has that precision.

    bool operator==(const Cost& other) const = default;
  };

  std::string name;
  std::string op;
  bool isPinned = false;  // It leads to a decision; see decisions.h.
  std::map<Precision, Cost> costs;

  bool operator==(const PrecisionLayer& other) const = default;
};

// A library that was built and measured.
struct PrecisionBuild {
  LayerPrecisions precisions;  // Of the layers that are not float32.
  double error = 0;            // The largest, of any judged tensor on any sample.
  double seconds = 0;
  std::optional<double> agreement;  // Of a classifier: the share of its top classes that are float32's.
  double spent = 0;                 // Its share of the bound, with the margins for other inputs.

  bool isWithinBound() const { return spent <= 1; }
  Precision precisionOf(const std::string& layer) const {
    return precisions.contains(layer) ? precisions.at(layer) : Precision::Float32;
  }
  bool operator==(const PrecisionBuild& other) const = default;
};

struct PrecisionReport {
  static constexpr size_t kSamplesToTrust = 8;

  double maxError = 0;
  double allowedError = 0;  // On the samples, which leaves a margin for other inputs.
  size_t samples = 0;
  size_t heldOut = 0;  // Of those, the ones that had no say in the layers' effects.
  bool judgesInnerTensors = false;
  std::vector<PrecisionLayer> layers;
  std::vector<PrecisionBuild> builds;  // The first is all in float32.
  size_t chosen = 0;
  std::set<uint64_t> weightHashes;

  double speedOf(const PrecisionBuild& build) const { return builds[0].seconds / build.seconds; }
  QuantizationPlan planFor(const LayerPrecisions& precisions) const {
    return {.weightHashes = precisions.empty() ? std::set<uint64_t>() : weightHashes,
            .precisions = precisions};
  }
  bool operator==(const PrecisionReport& other) const = default;
};

// As `compile --json` prints it, and as a project keeps it. Reading throws UserError or the JSON library's
// error.
nlohmann::ordered_json jsonOf(const PrecisionReport& report);
PrecisionReport precisionReportOf(const nlohmann::ordered_json& json);

}  // namespace hone
