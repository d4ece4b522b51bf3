#pragma once

#include <llvm/IR/IRBuilder.h>

#include "expr/op.h"
#include "expr/type.h"

// expr/scalar.h's operations as LLVM instructions, on scalars or vectors. In a register a bool is an i1,
// and a float16 or a bfloat16 is a float that has been rounded to one.
namespace hone {

llvm::Type* llvmType(llvm::LLVMContext& context, DType type, int lanes = 1);

// `type` is the operands'; `b` is null for a unary operation.
llvm::Value* emitOperation(llvm::IRBuilder<>& builder, Op op, DType type, llvm::Value* a, llvm::Value* b);
llvm::Value* emitConversion(llvm::IRBuilder<>& builder, llvm::Value* value, DType from, DType to, int lanes);

}  // namespace hone
