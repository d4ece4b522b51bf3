#pragma once

#include "lower/guarded_loops.h"
#include "schedule/state.h"

// No step can scale a row that holds an infinity, so a `narrow` step makes all its results NaN. In float32,
// many of them would be infinite. If the kernel met such a row, this guard computes each NaN in its output
// again, by the plain formulas. The other elements stay as they are, so no row changes another.
namespace hone {

// `kernel` is the state's, before any step. Winograd's own guard covers its product.
GuardedLoops guardInfinities(const Kernel& kernel, const ScheduleState& state, GuardedLoops loops);

}  // namespace hone
