#include "plan/slots.h"

#include <algorithm>

#include "expr/symbol.h"
#include "support/arithmetic.h"
#include "support/bytes.h"

namespace hone {

Expr byteCountOf(const TensorType& type) {
  // The fixed sizes come first, so that they fold into one factor.
  Expr bytes = byteSize(type.dtype);
  for (const bool isFixed : {true, false}) {
    for (const Expr& extent : type.shape) {
      if (extent.asInteger().has_value() == isFixed) {
        bytes = bytes * extent;
      }
    }
  }
  return bytes;
}

int64_t typicalByteCount(const TensorType& type) {
  constexpr double kMost = 1e15;
  double bytes = byteSize(type.dtype);
  for (const Expr& extent : type.shape) {
    bytes = std::clamp(bytes * static_cast<double>(typicalExtent(extent)), 0.0, kMost);
  }
  return static_cast<int64_t>(bytes);
}

int64_t SlotPool::acquire(const TensorType& type) {
  const bool grows = hasSymbols(type.shape);
  const int64_t bytes = roundUp(typicalByteCount(type), kCacheLineBytes);
  auto& candidates = free_.at(grows ? 1 : 0);
  if (candidates.empty()) {
    entries_.push_back({bytes, grows});
    return std::ssize(entries_) - 1;
  }
  const auto fit = candidates.lower_bound({bytes, 0});
  return reuse(candidates.extract(fit == candidates.end() ? std::prev(fit) : fit).value().second, type);
}

int64_t SlotPool::reuse(int64_t slot, const TensorType& type) {
  entries_[slot].typicalBytes =
      std::max(entries_[slot].typicalBytes, roundUp(typicalByteCount(type), kCacheLineBytes));
  return slot;
}

void SlotPool::release(int64_t slot) {
  free_.at(entries_[slot].grows ? 1 : 0).emplace(entries_[slot].typicalBytes, slot);
}

std::vector<Slot> SlotPool::finish(int64_t& arenaBytes) {
  std::vector<Slot> slots;
  for (const Entry& entry : entries_) {
    slots.push_back({arenaBytes, entry.grows ? 0 : entry.typicalBytes, entry.typicalBytes});
    arenaBytes += slots.back().bytes;
  }
  return slots;
}

}  // namespace hone
