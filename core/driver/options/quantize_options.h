#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace hone {

struct Field;

enum class CalibrationMethod : uint8_t { MinMax, Percentile, Divergence };

struct QuantizeOptions {
  std::filesystem::path calibration;  // If set, it serves in place of the model's samples. No project has it.
  CalibrationMethod method = CalibrationMethod::Percentile;
  double percentile = 99.999;
  int weightBits = 8;
  double leastSignalToNoise = 20;     // In decibels. A layer below it stays in float.
  std::set<std::string> floatLayers;  // By name.
  bool timesLayers = true;            // If not, every layer that is accurate enough is quantised.
  std::optional<size_t> mostSamples;  // Later samples are left out.

  bool operator==(const QuantizeOptions& other) const = default;
};

std::vector<Field> fieldsOf(QuantizeOptions& options);
Field weightBitsField(int& bits);

}  // namespace hone
