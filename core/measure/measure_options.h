#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

// What a timed run finds in the caches.
enum class CacheState : uint8_t {
  Model,  // Inputs are warm, and weights as cold as the model's size makes them.
  Warm,
  Cold,
};

std::string_view nameOf(CacheState state);

// A user's say in how trials are timed. What is unset adapts to the kernel.
struct MeasureOptions {
  std::optional<int> number;             // Runs that are averaged into one sample.
  std::optional<int> repeat;             // Samples of each candidate.
  std::optional<double> timeoutSeconds;  // For building a candidate, and for one run of it.
  CacheState cache = CacheState::Model;
  std::vector<std::string>
      runners;            // Shell commands that each start a hone-runner. With none, this machine measures.
  std::string runnerCpu;  // Filled in once they have been asked.
};

}  // namespace hone
