#pragma once

#include <llvm/IR/IRBuilder.h>

#include "expr/op.h"

namespace hone {

// exp, log, log1p, tanh or erf of a float or a vector of them, with no calls and no branches. Null for any
// other operation.
llvm::Value* emitElementary(llvm::IRBuilder<>& builder, Op op, llvm::Value* x);

}  // namespace hone
