#pragma once

#include <span>

#include "driver/compile/compile.h"

// What a library needs for a model's Fallback graph, beyond what the model's own graph brings.
namespace hone {

struct ScheduledFallback {
  Model model;                                        // Its tasks are only those that the main graph lacks.
  std::vector<std::vector<ChosenSchedule>> variants;  // For each of those.
  std::map<NodeId, size_t>
      sharedTasks;  // For its other Kernel nodes, positions among the main graph's tasks.
};

// `fallback` is fallbackOf(main), and `schedules` are for the typical variants of `main`. The new kernels run
// on the CPU, untuned, and read the weights in the forms that those schedules give them where they can.
ScheduledFallback scheduleFallback(Model fallback, const Model& main,
                                   std::span<const ChosenSchedule> schedules, const Target& target,
                                   const std::stop_token& stop);

}  // namespace hone
