#pragma once

#include <vector>

#include "driver/model/model.h"
#include "sketch/sketch.h"

namespace hone {

// Sketches are derived at one size, and a few of their schedules hold only there. This gives them with a
// first whose guess, the default schedule, holds at every size of `general`.
std::vector<Sketch> withGeneralDefault(std::vector<Sketch> sketches, const Kernel& general);

// What the task's typical variant gets with no record and no limit on size.
Schedule defaultScheduleOf(const Task& task, const Target& target);

}  // namespace hone
