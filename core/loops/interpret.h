#pragma once

#include <span>

#include "expr/symbol.h"
#include "loops/loops.h"

namespace hone {

// Runs a program, as it stands before or after any loop pass, on one thread and slowly. `inputs` follow its
// buffers. Reading out of bounds or before writing, or leaving some output unwritten, is an InternalError.
// A symbol that `sizes` lacks takes its typical value.
Tensor interpret(const LoopProgram& program, std::span<const Tensor> inputs, const SymbolValues& sizes = {});

}  // namespace hone
