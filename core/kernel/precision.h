#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace hone {

// How coarsely a sum of products may round its operands, from the most exact to the least.
enum class Precision : uint8_t { Float32, Int16, BFloat16, Int8 };

// In flags, plans and kernel text.
inline constexpr std::array<std::string_view, 4> kPrecisionNames{"float32", "int16", "bfloat16", "int8"};

constexpr std::string_view nameOf(Precision precision) {
  return kPrecisionNames.at(static_cast<size_t>(precision));
}

constexpr std::optional<Precision> precisionNamed(std::string_view name) {
  for (size_t position = 0; position < kPrecisionNames.size(); ++position) {
    if (kPrecisionNames.at(position) == name) {
      return static_cast<Precision>(position);
    }
  }
  return std::nullopt;
}

}  // namespace hone
