#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "schedule/schedule.h"
#include "target/target.h"

namespace hone {

// One open decision. Neighbouring choices give similar schedules.
struct Knob {
  std::string name;
  std::vector<int64_t> choices;
};

using Decisions = std::vector<int64_t>;  // For each knob, one of its choices.

// A family of schedules of one structure. Different decisions may give the same schedule, and `lower` may
// refuse a few as too large.
struct Sketch {
  std::string name;
  std::vector<Knob> knobs;
  Decisions guess;  // Computed from the target's registers and caches.
  std::function<Schedule(const Decisions&)> instantiate;
};

// Derived by rules from the kernel's stages. There is at least one, and the most promising comes first.
std::vector<Sketch> deriveSketches(const Kernel& kernel, const Target& target);

// The first sketch's guess. It suits any number of threads.
Schedule defaultSchedule(const Kernel& kernel, const Target& target);

}  // namespace hone
