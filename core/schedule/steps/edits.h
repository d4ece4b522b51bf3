#pragma once

#include <string>

#include "schedule/state.h"
#include "schedule/steps/operands.h"

// What several steps do to a state. Each function throws UserError with the reason why it cannot.
namespace hone {

// The axis's position in `Stage::allAxes()`.
size_t positionOfAxis(const Stage& stage, std::string_view name);

// A loop that is not yet parallel, bound, unrolled or vectorized.
Loop& unmarkedLoop(StageSchedule& schedule, const std::string& name);

// Takes the stage out of any other's loops, so that it can go to that place.
StageSchedule& detachedFor(ScheduleState& state, const std::string& stage, const Attachment& place);

// For a step that gives the stage new axes. Those start from plain loops, which would silently undo earlier
// steps.
void requirePlainLoops(const ScheduleState& state, const Stage& stage);
std::string freshAxisName(const Stage& stage, std::string name);

}  // namespace hone
