#pragma once

#include <llvm/IR/Module.h>

#include "loops/text.h"

// Listings from a module whose instructions have StatementLines.
namespace hone {

// It strips the lines from the module.
NumberedText numberedIr(llvm::Module& module);
NumberedText numberedAssembly(const std::string& annotated);

}  // namespace hone
