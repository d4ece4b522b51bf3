#pragma once

#include "schedule/state.h"

namespace hone {

// Checks what no single step can: throws UserError unless the finished schedule computes the kernel on a CPU.
void checkCpuLegality(const ScheduleState& state);

}  // namespace hone
