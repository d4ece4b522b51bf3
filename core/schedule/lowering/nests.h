#pragma once

#include "schedule/state.h"

namespace hone {

// The loops of every stage but the `precomputed` ones, which the caller passes in as buffers.
Stmt buildLoopNests(const ScheduleState& state, const std::set<std::string>& precomputed);

}  // namespace hone
