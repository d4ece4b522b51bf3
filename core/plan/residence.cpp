#include "plan/residence.h"

namespace hone {

void Residence::read(int64_t owner, Side side) {
  const auto entry = tensors_.find(owner);
  if (entry == tensors_.end() || entry->second.onlyOn.value_or(side) == side) {
    return;
  }
  const host::Location place{.space = host::Space::Arena, .offset = entry->second.offset};
  steps_.push_back({host::GpuCopy{place, place, entry->second.bytes, side == Side::Gpu}});
  entry->second.onlyOn.reset();
}

void Residence::write(int64_t owner, Side side) {
  read(owner, side);
  if (has(owner)) {
    tensors_.at(owner).onlyOn = side;
  }
}

}  // namespace hone
