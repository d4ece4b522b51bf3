#pragma once

#include <span>

#include "loops/loops.h"

namespace hone {

// Runs a program, as it stands before or after any loop pass, on one thread and slowly. `inputs` follow its
// buffers. Reading out of bounds or before writing, or leaving some output unwritten, is an InternalError.
Tensor interpret(const LoopProgram& program, std::span<const Tensor> inputs);

}  // namespace hone
