#pragma once

#include <set>
#include <string>

#include "schedule/state.h"
#include "target/target.h"

namespace hone {

// In operations after unrolling: LLVM takes seconds over this many.
inline constexpr int64_t kMaxCodeSize = 60000;

// What differs between a CPU and a GPU on the way from a schedule to loops. The checks throw UserError, with
// the step that is at fault.
class DeviceLowering {
 public:
  virtual ~DeviceLowering() = default;

  // What no single step can check: that the finished schedule computes the kernel.
  virtual void checkLegality(const ScheduleState& state) const = 0;
  // The weights, and the stages that are computed before any run.
  virtual std::set<std::string> precomputed(const ScheduleState& state) const = 0;
  // The loops of every other stage. The output is stored with `outputShape`, even if its axes have been
  // fused.
  virtual Stmt buildLoops(const ScheduleState& state, const std::set<std::string>& precomputed,
                          const Shape& outputShape, bool hasSymbols) const = 0;
  // That this target can run the program.
  virtual void checkFits(const Schedule& schedule, const LoopProgram& program,
                         const Target& target) const = 0;
};

const DeviceLowering& cpuLowering();
const DeviceLowering& gpuLowering();

inline const DeviceLowering& loweringOf(const Schedule& schedule) {
  return isForGpu(schedule) ? gpuLowering() : cpuLowering();
}

}  // namespace hone
