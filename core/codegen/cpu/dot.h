#pragma once

#include <llvm/IR/IRBuilder.h>

#include "expr/op.h"
#include "target/target.h"

namespace hone {

// `sum` plus one of the dot products of `a` and `b`, by the instruction for it if the target has one.
llvm::Value* emitDot(llvm::IRBuilder<>& builder, const Target& target, Op op, llvm::Value* a, llvm::Value* b,
                     llvm::Value* sum);

// The same bits as integers of `bits` each. There must be more than one of those.
llvm::Value* splitLanes(llvm::IRBuilder<>& builder, llvm::Value* value, unsigned bits);

}  // namespace hone
