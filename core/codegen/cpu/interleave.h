#pragma once

#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <span>

#include "loops/loops.h"

namespace hone {

// Emits a run of stores with `emit`. A function such as exp is one long chain of instructions, each of
// which waits for the last, and a core looks too little ahead to overlap several. So where neighbouring
// stores have such chains and do not depend on each other, their instructions take turns.
void emitInterleaved(llvm::IRBuilder<>& builder, std::span<const Stmt> stores,
                     const std::function<void(const Stmt&)>& emit);

}  // namespace hone
