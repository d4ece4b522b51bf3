#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace hone {

struct Field;

// The defaults are those of most ImageNet classifiers.
struct PictureOptions {
  static constexpr int kLongestSide = 1 << 15;

  std::filesystem::path file;
  // Scaled to this, the picture's middle is cut out. With 0 it is stretched to fit. Unset is the usual crop.
  std::optional<int> shorterSide;
  // For red, green and blue, on values from 0 to 1. An input of bytes takes the pixels as they are.
  std::array<double, 3> mean{0.485, 0.456, 0.406};
  std::array<double, 3> deviation{0.229, 0.224, 0.225};
  bool blueFirst = false;

  bool operator==(const PictureOptions& other) const = default;
};

// What to run the model on, and what to compare it with.
struct RunRequest {
  enum class Source : uint8_t { Random, Arrays, Picture };
  enum class Reference : uint8_t { None, Unoptimised, Arrays };

  Source source = Source::Random;
  std::filesystem::path inputs;  // Which of the model's samples.
  PictureOptions picture;
  std::filesystem::path labels;  // Empty for none.
  std::optional<uint64_t> seed;  // For the model's random operators.
  Reference reference = Reference::Unoptimised;
  std::filesystem::path expected;
  std::optional<double> relativeTolerance;  // Each is unset for what toleranceFor gives.
  std::optional<double> absoluteTolerance;
  bool times = true;

  bool operator==(const RunRequest& other) const = default;
};

std::vector<Field> fieldsOf(RunRequest& request);

}  // namespace hone
