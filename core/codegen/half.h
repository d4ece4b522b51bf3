#pragma once

#include <llvm/IR/IRBuilder.h>

#include "expr/type.h"

// Between the bits of a float16 or a bfloat16, as i16, and wider floats; scalars or vectors. On a CPU with no
// instruction for it LLVM would call its own runtime library, which an exported library does not have.
namespace hone {

llvm::Value* emitHalfFromBits(llvm::IRBuilder<>& builder, llvm::Value* bits, DType type);  // Gives a float.
// Rounds a float or a double to the nearest value of `type`, halves to even.
llvm::Value* emitHalfToBits(llvm::IRBuilder<>& builder, llvm::Value* value, DType type);

}  // namespace hone
