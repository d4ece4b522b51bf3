#pragma once

#include <cstdint>
#include <string>

#include "loops/loops.h"
#include "target/target.h"

namespace hone {

class Backend;

struct ScratchBytes {
  int64_t shared = 0;
  int64_t perThread = 0;
};

// Bytes, in whole cache lines. They depend on nothing but the program's symbols.
struct KernelScratch {
  Expr shared = 0;
  Expr perThread = 0;
};

// Runs the loop passes and adds `void name(void* const* buffers, const hone_context*)` to the module. With
// `forListing`, each instruction's debug line is its statement's number (see NumberedText) plus one.
KernelScratch emitKernel(Backend& backend, const std::string& name, const LoopProgram& program,
                         const Target& target, bool forListing = false);

}  // namespace hone
