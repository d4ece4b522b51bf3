#pragma once

#include <optional>

#include "kernel/kernel.h"
#include "schedule/schedule.h"
#include "schedule/steps/pack.h"

namespace hone {

// How another variant of a kernel has packed a reduction's weight. Loops that suit it can share its one copy.
struct SharedPacking {
  PackStep step;
  int64_t panel = 0;        // A tile reads whole runs of this many elements of the vector axis.
  int64_t reduceBlock = 0;  // Along the last reduction axis; 0 for all of it.
};

// Nothing unless `other` packs one of the stage's operands with the vector axis innermost.
std::optional<SharedPacking> packingIn(const Schedule& other, const Stage& stage, size_t vectorAxis);

}  // namespace hone
