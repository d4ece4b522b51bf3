#pragma once

#include <string>

#include "schedule/state.h"

namespace hone {

// Throws UserError, with the step and two points that it would run out of order or side by side, if the
// schedule breaks a dependence. A reduction's terms may be taken in any order, but not at once.
//
// Stages assign each element once, so most schedules cannot break one, and `askAlways` makes isl confirm it.
void checkDependences(const ScheduleState& state, bool askAlways = false);

// As in "the flow dependence from a[i=0] to b[i=1], through 'a'".
std::string describeFlow(const ScheduleState& state, const Stage& producer, const Stage& reader);

}  // namespace hone
