#pragma once

#include "codegen/cpu/kernel_function.h"

namespace hone {

// A loop program as a library that hone-runner can load.
struct PortableKernel {
  PortableKernel(const LoopProgram& program, const Target& target);

  std::string library;
  ScratchBytes scratch;  // At the estimates of its symbols.
};

}  // namespace hone
