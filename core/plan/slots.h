#pragma once

#include <array>
#include <set>
#include <vector>

#include "kernel/tensor.h"

namespace hone {

// Memory for tensors that the arena's plan cannot place. It begins in the arena, and grows at run time.
struct Slot {
  int64_t offset = 0;
  int64_t bytes = 0;
  int64_t typicalBytes = 0;
};

Expr byteCountOf(const TensorType& type);
int64_t typicalByteCount(const TensorType& type);  // Saturates, and is never negative.

// Lets tensors that are never alive together share a slot, by best fit at the typical shapes. Tensors of
// fixed size keep to slots of their own, which never grow.
class SlotPool {
 public:
  int64_t acquire(const TensorType& type);
  int64_t reuse(int64_t slot, const TensorType& type);  // One that was not released.
  bool grows(int64_t slot) const { return entries_[slot].grows; }
  void release(int64_t slot);

  // Lays the slots out from `arenaBytes` on, and adds their sizes to it.
  std::vector<Slot> finish(int64_t& arenaBytes);

 private:
  struct Entry {
    int64_t typicalBytes = 0;
    bool grows = false;
  };

  std::vector<Entry> entries_;
  std::array<std::set<std::pair<int64_t, int64_t>>, 2> free_;  // By `grows`: typical bytes, slot.
};

}  // namespace hone
