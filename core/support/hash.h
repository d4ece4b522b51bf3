#pragma once

#include <cstdint>
#include <string_view>

namespace hone {

// FNV-1a. Unlike std::hash it is the same in every build, so it may be stored.
constexpr uint64_t hashText(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (char c : text) {
    hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  }
  return hash;
}

constexpr uint64_t hashCombine(uint64_t seed, uint64_t value) {
  const uint64_t mixed = (seed ^ value) * 0x9e3779b97f4a7c15;
  return mixed ^ (mixed >> 29);
}

}  // namespace hone
