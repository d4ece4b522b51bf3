#pragma once

#include <memory>
#include <vector>

#include "driver/model/task.h"
#include "lower/lower.h"
#include "sketch/sketch.h"

namespace hone {

// For the task's typical variant. They pack weights so that its largest variant can read them too.
std::vector<Sketch> typicalSketchesOf(const Task& task, const Target& target,
                                      SketchSet keeps = SketchSet::Promising);

// For one of the other variants, given the typical one's schedule. The first shares that one's weights,
// unless it would be far slower for it and `mayCopyWeights`. Empty if it can do neither.
std::vector<Sketch> sketchesBeside(const Schedule& typical, const Task& task, const Variant& variant,
                                   const Target& target, bool mayCopyWeights);

// Sketches are derived at one size, and a few of their schedules hold only there. This gives them with a
// first whose guess, the default schedule, holds at every size of `general`. If it had to lower that to find
// out, it leaves the result in `lowered`.
std::vector<Sketch> withGeneralDefault(std::vector<Sketch> sketches, const Kernel& general,
                                       std::shared_ptr<const LoweredKernel>* lowered = nullptr);

// What the task's typical variant gets with no record and no limit on size.
Schedule defaultScheduleOf(const Task& task, const Target& target);

}  // namespace hone
