#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernel/tensor.h"

namespace hone {

// Where in the ring's stretch an argument lies, by its position.
using RingOffsets = std::vector<std::pair<size_t, int64_t>>;

// Stands in for f32 weights while a kernel is timed, since their values do not change its speed. Each run
// reads the next stretch of a ring, so a stretch comes round again after as much other data as in the model.
class WeightRing {
 public:
  WeightRing(int64_t modelWeightBytes, int64_t lastLevelCacheBytes);

  // Makes room for stretches of up to `bytes`. It may move the ring.
  void reserve(int64_t bytes);
  // The next `bytes` of numbers in [-1, 1), starting on a cache line.
  std::byte* take(int64_t bytes);

  int64_t period() const { return period_; }
  static Tensor repeatedBlock();

 private:
  int64_t period_;
  int64_t size_ = 0;
  int64_t position_ = 0;
  std::shared_ptr<std::byte> memory_;
};

}  // namespace hone
