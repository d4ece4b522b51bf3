#pragma once

#include <string>

#include "loops/text.h"
#include "target/target.h"

namespace hone {

struct CodeListing {
  std::string llvmIr;
  std::string assembly;  // For a GPU, PTX or OpenCL C.
};

CodeListing listCode(const LoopProgram& program, const Target& target);

struct NumberedCode {
  NumberedText llvmIr;
  NumberedText assembly;
};

// The same code, with the statement of `optimizeLoops(program)` that each line comes from.
NumberedCode listNumberedCode(const LoopProgram& program, const Target& target);

}  // namespace hone
