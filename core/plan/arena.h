#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>

namespace hone {

// Best fit over a list of gaps. It grows when no gap is large enough.
class Arena {
 public:
  int64_t size() const { return size_; }
  int64_t allocate(int64_t bytes);  // Returns the offset.
  void release(int64_t offset, int64_t bytes);

 private:
  void addGap(int64_t offset, int64_t length);
  int64_t removeGap(int64_t offset);
  int64_t absorbGapEndingAt(int64_t end);  // Returns where that gap began, or `end` if there is none.

  int64_t size_ = 0;
  std::map<int64_t, int64_t> gaps_;                   // Offset to length.
  std::set<std::pair<int64_t, int64_t>> gapsBySize_;  // Length, offset.
};

}  // namespace hone
