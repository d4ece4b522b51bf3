#pragma once

#include <llvm/IR/IRBuilder.h>

#include <functional>

#include "expr/op.h"

namespace hone {

// A transcendental function, or a remainder, of a float32 or a vector of them. `y` is null for a function of
// one operand. The circular functions and the remainder branch to `ofAnyOperand` if a lane is beyond 2^28,
// and the others have no branch.
llvm::Value* emitElementary(llvm::IRBuilder<>& builder, Op op, llvm::Value* x, llvm::Value* y,
                            const std::function<llvm::Value*()>& ofAnyOperand);

}  // namespace hone
