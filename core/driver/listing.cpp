#include "driver/listing.h"

#include "codegen/listing.h"
#include "kernel/text.h"
#include "loops/passes.h"
#include "schedule/lower.h"

namespace hone {

KernelListing listKernel(const Kernel& kernel, const Schedule& schedule, const Target& target) {
  const LoopProgram program = lower(kernel, schedule).program;
  CodeListing code = listCode(program, target);
  return {toText(kernel),         toText(schedule),
          toText(program),        toText(optimizeLoops(program, target)),
          std::move(code.llvmIr), std::move(code.assembly)};
}

}  // namespace hone
