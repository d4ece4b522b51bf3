#pragma once

#include <string>
#include <vector>

#include "codegen/listing.h"

namespace hone {

// A GPU program as its driver takes it.
struct GpuCode {
  struct Argument {
    static constexpr size_t kScratch = SIZE_MAX;

    size_t buffer = kScratch;  // Among the program's.
    int64_t offset = 0;        // In the scratch.
  };
  struct Step {
    int64_t blocks = 1;
    int64_t threads = 1;
    std::vector<Argument> arguments;
  };

  std::string source;       // PTX or OpenCL C.
  std::vector<Step> steps;  // For each of its functions, in the order in which they run.
  int64_t scratchBytes = 0;
};

// Runs the verifier and the loop passes first.
GpuCode generateGpuCode(const LoopProgram& program, const Target& target);

// With the source in place of assembly. OpenCL C does not pass through LLVM, so it has no IR.
NumberedCode listGpuCode(const LoopProgram& program, const Target& target);

}  // namespace hone
