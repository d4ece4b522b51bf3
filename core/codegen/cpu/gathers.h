#pragma once

#include <llvm/IR/IRBuilder.h>

#include <span>
#include <vector>

#include "codegen/cpu/values.h"
#include "loops/loops.h"

namespace hone {

// A strided load takes an instruction or two for each lane. Where a run of stores reads four such
// vectors of neighbouring elements, each lane's four are one load, and are then transposed in registers.
// Returns those loads with their values, emitted here, before the statements.
std::vector<std::pair<Expr, llvm::Value*>> emitSharedGathers(llvm::IRBuilder<>& builder, ValueEmitter& values,
                                                             std::span<const Stmt> statements);

}  // namespace hone
