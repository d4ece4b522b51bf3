#pragma once

#include <string>

#include "loops/loops.h"
#include "target/target.h"

namespace hone {

struct CodeListing {
  std::string llvmIr;
  std::string assembly;
};

CodeListing listCode(const LoopProgram& program, const Target& target);

}  // namespace hone
