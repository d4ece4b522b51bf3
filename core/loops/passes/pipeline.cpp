#include <array>

#include "loops/passes.h"

namespace hone {

std::span<const LoopPass> loopPipeline() {
  static constexpr auto kPipeline = std::to_array<LoopPass>({
      {"simplify", simplifyLoops},
      // Before unrolling, while each test is written once.
      {"partition", partitionLoops},
      {"flatten", flattenBuffers},
      // Before vectorising, since indices simplify only as scalars.
      {"unroll", unrollLoops},
      // After flattening, which shows each access's stride.
      {"vectorize", vectorizeLoops},
      // After unrolling, so that the copies share one base and differ by constants.
      {"hoist", hoistInvariants},
      // Last: the task number hides the bounds that the other passes use.
      {"parallelize", parallelizeLoops},
  });
  return kPipeline;
}

LoopProgram optimizeLoops(LoopProgram program, const Target& target) {
  for (const LoopPass& pass : loopPipeline()) {
    program = pass.run(program, target);
  }
  return program;
}

}  // namespace hone
