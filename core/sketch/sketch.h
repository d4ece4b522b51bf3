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
  double cycles = 0;  // A rough estimate, to compare the sketches of one kernel.

  Schedule guessed() const { return instantiate(guess); }
};

// An algorithm estimated this much slower than the best is not worth a trial.
inline constexpr double kHopelessRatio = 1.6;

// `All` adds algorithms that are too slow to be worth a trial unless the faster ones' weights are too large.
enum class SketchSet : uint8_t { Promising, All };

// What a caller knows that a kernel at one size does not say.
struct SketchWishes {
  SketchSet keeps = SketchSet::Promising;
  // The schedule of another variant of the kernel. Weights are packed as there, and tiles are made to suit.
  const Schedule* packedLike = nullptr;
  bool mergesRows = false;  // Rows lie along two axes, either of which may turn out to be short.
};

// Derived by rules from the kernel's stages. There is at least one, and the most promising comes first.
// They are for the target's GPU, if it has one that the kernel can run on.
std::vector<Sketch> deriveSketches(const Kernel& kernel, const Target& target,
                                   const SketchWishes& wishes = {});

// The first sketch's guess. It suits any number of threads.
Schedule defaultSchedule(const Kernel& kernel, const Target& target);

}  // namespace hone
