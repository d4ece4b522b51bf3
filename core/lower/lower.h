#pragma once

#include <vector>

#include "kernel/kernel.h"
#include "loops/loops.h"
#include "schedule/schedule.h"
#include "target/target.h"

namespace hone {

// How one of a lowered kernel's arguments comes from the kernel's own.
struct ArgumentSource {
  std::vector<int> parameters;  // Positions among the kernel's parameters; one, unless it is prepared.
  // Set for a packed or transformed weight: computes it from those parameters, once, before any run.
  std::optional<Kernel> preparation;
};

struct LoweredKernel {
  // Before any loop pass, so loads and stores have an index per dimension and nothing is unrolled yet.
  LoopProgram program;
  std::vector<ArgumentSource> arguments;  // For each of the program's buffers but the last, the output.
};

// Throws UserError, with the step and the reason, if the schedule is illegal for this kernel or would make
// unreasonably large code. For a schedule that was parsed, that is a LineError. Any thread may call it.
// With symbols, the result is right at every size, and a step that would hold only at some is illegal.
LoweredKernel lower(const Kernel& kernel, const Schedule& schedule);
// It also refuses what the target's GPU cannot launch.
LoweredKernel lower(const Kernel& kernel, const Schedule& schedule, const Target& target);

// For cost models, and never to be run: the loops of a kernel without symbols as the schedule alone describes
// them, with no blocks in long sums and no guard on Winograd. An estimate cannot tell how seldom those work.
LoopProgram loopsToEstimate(const Kernel& kernel, const Schedule& schedule, const Target& target);

}  // namespace hone
