#include "measure/weight_ring.h"

#include <algorithm>
#include <cstring>

#include "support/arithmetic.h"
#include "support/bytes.h"
#include "support/error.h"

namespace hone {
namespace {

constexpr int64_t kMaxPeriod = int64_t{256} << 20;
// The ring repeats one block of random values. A prime length keeps neighbouring pages different.
constexpr int64_t kBlockValues = 65'521;

}  // namespace

// Beyond twice the last-level cache, data gets no colder.
WeightRing::WeightRing(int64_t modelWeightBytes, int64_t lastLevelCacheBytes)
    : period_(std::min({modelWeightBytes, 2 * lastLevelCacheBytes, kMaxPeriod})) {}

Tensor WeightRing::repeatedBlock() { return Tensor::random({DType::Float32, {kBlockValues}}, 0); }

void WeightRing::reserve(int64_t bytes) {
  if (memory_ && period_ + bytes <= size_) {
    return;
  }
  const Tensor block = repeatedBlock();
  const int64_t blockBytes = block.type().byteCount();
  // With room to spare, so that slightly larger packings do not each move it.
  size_ = roundUp(period_ + bytes + std::max(period_, bytes) / 4, blockBytes);
  memory_.reset();
  memory_ = allocateBytes(size_);
  for (int64_t offset = 0; offset < size_; offset += blockBytes) {
    std::memcpy(memory_.get() + offset, block.data(), blockBytes);
  }
}

std::byte* WeightRing::take(int64_t bytes) {
  expect(period_ + bytes <= size_, "the weights fit the ring");
  std::byte* stretch = memory_.get() + position_;
  position_ += roundUp(bytes, kCacheLineBytes);
  if (position_ >= period_) {
    position_ = 0;
  }
  return stretch;
}

}  // namespace hone
