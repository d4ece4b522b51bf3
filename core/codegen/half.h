#pragma once

#include <llvm/IR/IRBuilder.h>

// Between a float16's bits, as i16, and wider floats; scalars or vectors. On a CPU with no instruction for it
// LLVM would call its own runtime library, which an exported library does not have.
namespace hone {

llvm::Value* emitHalfFromBits(llvm::IRBuilder<>& builder, llvm::Value* bits);  // Gives a float.
// Rounds a float or a double to the nearest float16, halves to even.
llvm::Value* emitHalfToBits(llvm::IRBuilder<>& builder, llvm::Value* value);

}  // namespace hone
