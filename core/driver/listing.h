#pragma once

#include <string>

#include "kernel/kernel.h"
#include "schedule/schedule.h"
#include "target/target.h"

namespace hone {

// A kernel at each level, as text.
struct KernelListing {
  std::string kernel;
  std::string schedule;
  std::string loweredLoops;    // Straight from the schedule.
  std::string optimizedLoops;  // After the loop passes.
  std::string llvmIr;
  std::string assembly;
};

KernelListing listKernel(const Kernel& kernel, const Schedule& schedule, const Target& target);

}  // namespace hone
