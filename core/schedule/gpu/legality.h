#pragma once

#include <set>
#include <string>

#include "schedule/state.h"

namespace hone {

// The stage that can be computed from this reduction's accumulators: its one reader, which has as many
// elements and reads each at its own place. Null if there is none.
const Stage* epilogueOf(const Kernel& kernel, const Stage& reduction);

// Whether a stage that is computed at this loop lies in shared memory, and not in each thread's registers.
bool isSharedAt(const StageSchedule& host, size_t position);

// As compileTimeTensors, less the copies that a launch makes.
std::set<std::string> compileTimeTensorsOnGpu(const ScheduleState& state);

// As checkCpuLegality. No such schedule can break a dependence: threads combine their parts of a
// reduction, and every other element has one writer.
void checkGpuLegality(const ScheduleState& state);

}  // namespace hone
