#pragma once

#include "driver/model/task.h"
#include "target/target.h"

// Which of a model's kernels go to a target's GPU. Routines and control flow never do.
namespace hone {

// What the task is scheduled for, and takes its records from: without the GPU, if it cannot run there.
inline Target targetFor(const Task& task, const Target& target) {
  return target.hasGpu() && task.gpuObstacle != GpuObstacle::None ? target.withoutGpu() : target;
}

}  // namespace hone
