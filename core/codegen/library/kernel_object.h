#pragma once

#include <string>

#include "codegen/cpu/kernel_function.h"

namespace hone {

struct KernelObject {
  std::string code;  // An object file that defines the symbol.
  KernelScratch scratch;
};

KernelObject kernelObjectOf(const std::string& symbol, const LoopProgram& program, const Target& target);

}  // namespace hone
