#include "plan/arena.h"

#include <iterator>

namespace hone {

int64_t Arena::allocate(int64_t bytes) {
  if (bytes == 0) {
    return 0;
  }
  if (const auto fit = gapsBySize_.lower_bound({bytes, 0}); fit != gapsBySize_.end()) {
    const auto [length, offset] = *fit;
    removeGap(offset);
    addGap(offset + bytes, length - bytes);
    return offset;
  }
  const int64_t offset = absorbGapEndingAt(size_);
  size_ = offset + bytes;
  return offset;
}

void Arena::release(int64_t offset, int64_t bytes) {
  if (bytes > 0) {
    const int64_t end = offset + bytes + (gaps_.contains(offset + bytes) ? removeGap(offset + bytes) : 0);
    const int64_t start = absorbGapEndingAt(offset);
    addGap(start, end - start);
  }
}

void Arena::addGap(int64_t offset, int64_t length) {
  if (length > 0) {
    gaps_[offset] = length;
    gapsBySize_.insert({length, offset});
  }
}

int64_t Arena::removeGap(int64_t offset) {
  const int64_t length = gaps_.extract(offset).mapped();
  gapsBySize_.erase({length, offset});
  return length;
}

int64_t Arena::absorbGapEndingAt(int64_t end) {
  const auto next = gaps_.lower_bound(end);
  if (next == gaps_.begin()) {
    return end;
  }
  const auto [offset, length] = *std::prev(next);
  return offset + length == end ? end - removeGap(offset) : end;
}

}  // namespace hone
