#pragma once

#include "lower/guarded_loops.h"
#include "schedule/state.h"

// Winograd's transforms mix all of a tile's inputs, and count on them to cancel again. A NaN or an infinity
// does not, and a huge value leaves its rounding errors on its neighbours. So each finished tile's input is
// measured, and a tile in doubt is computed again by the direct sum. The guard comes after the schedule's own
// steps, so it holds for any schedule.
namespace hone {

// `body` is the state's loops. They come back as they are unless it uses Winograd.
GuardedLoops guardWinograd(const ScheduleState& state, const Stmt& body);

}  // namespace hone
