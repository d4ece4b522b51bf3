#pragma once

#include <map>
#include <optional>

#include "plan/steps.h"

namespace hone {

enum class Side : uint8_t { Cpu, Gpu };

// Knows which side has the current values of each tensor in one graph's part of the arena, which the GPU
// mirrors, and adds the copies that a reader or a writer on the other side needs.
class Residence {
 public:
  explicit Residence(host::Steps& steps) : steps_(steps) {}

  // `offset` and `bytes` are those of the owner's whole memory.
  void add(int64_t owner, int64_t offset, int64_t bytes) { tensors_[owner] = {offset, bytes}; }
  bool has(int64_t owner) const { return tensors_.contains(owner); }
  int64_t endOf(int64_t owner) const { return tensors_.at(owner).offset + tensors_.at(owner).bytes; }

  void read(int64_t owner, Side side);
  // The write may be of one part of a Concat, so the other parts are brought over first.
  void write(int64_t owner, Side side);

 private:
  struct Entry {
    int64_t offset = 0;
    int64_t bytes = 0;
    std::optional<Side> onlyOn;  // Unset while neither side is ahead.
  };

  host::Steps& steps_;
  std::map<int64_t, Entry> tensors_;
};

}  // namespace hone
