#pragma once

#include <cmath>
#include <string>

#include "schedule/state.h"
#include "sketch/cpu/register_tiles.h"
#include "sketch/writer.h"

// The rules that sketches are made of look only at how stages read each other. Here is what they share, and
// the rules for stages that are not tiled.
namespace hone {

// Below this, starting other threads costs more than it saves.
inline constexpr double kCyclesWorthThreads = 10000;

// What one core streams from main memory, where a model's weights are by the time that it runs again.
inline constexpr double kMemoryBytesPerCycle = 4;

// Where this many gathers of neighbouring elements are unrolled, generated code loads them together and
// transposes them in registers.
inline constexpr int64_t kGathersAtOnce = 4;

// Arithmetic and prefetched memory traffic run side by side, though never perfectly.
inline double overlappedCycles(double arithmetic, double streaming) {
  return std::hypot(arithmetic, streaming);
}

Words namesOf(std::span<const Axis> axes);

// In elements, from one step of the axis to the next; nothing if that varies.
std::optional<int64_t> strideOf(const Kernel& kernel, const Stage& stage, const Expr& read, const Axis& axis);

// Whether the stage only copies, reorders or pads.
bool onlyMovesData(const Stage& stage);

// Whether vectors along its last axis would gather a tensor that is contiguous along another.
bool transposes(const Stage& stage);
// Whether it is no reduction, and has only a few plain operations, as most activations do.
bool isCheap(const Stage& stage);

// Inlines each stage that is cheaper to recompute than to store, and returns those steps.
Schedule inlineCheapStages(ScheduleState& state);
// Where a stage's last axis has one element and the one before is summed over, as with one query, swaps the
// two in memory. That axis may be open, and would then stride every vector along the other.
void storeSingleRowsDensely(ScheduleState& state, Schedule& steps);
// Whether the stage only widens 16-bit weights.
bool widensWeights(const Kernel& kernel, const Stage& stage);
// Inlines such stages where reading half the bytes is faster. The others are computed before any run.
void widenWeightsInLoops(ScheduleState& state, const Target& target, const Schedule& packedLike,
                         Schedule& steps);
// Gives each integer product the target's best dot product, and adds the steps for that.
void tensorizeProducts(ScheduleState& state, const Target& target, Schedule& steps);
// The same for each product of weights that may be narrowed, if the target has a dot product for that.
void narrowProducts(ScheduleState& state, const Target& target, Schedule& steps);
void narrowSum(ScheduleState& state, const std::string& stage, Op dot, Schedule& steps);
std::optional<Op> narrowingDot(const Kernel& kernel, const Stage& stage, const Target& target);

// A stage with no reduction, computed whole: vectors along its contiguous axis, threads over the outer ones.
void scheduleWhole(SketchWriter& writer, const Stage& stage, const Target& target);
// The same, computed a tile at a time inside another stage's loop.
void scheduleInside(SketchWriter& writer, const Stage& stage, const Attachment& place, const Target& target);

// Whether some short axes pick the stage's coefficients or terms. `scheduleUnrolled` unrolls those, so that
// the picking is done at compile time.
bool appliesConstantMatrix(const Stage& stage);
void scheduleUnrolled(SketchWriter& writer, const Stage& stage, const Target& target);

}  // namespace hone
