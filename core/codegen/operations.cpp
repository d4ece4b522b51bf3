#include "codegen/operations.h"

#include <llvm/IR/Module.h>

#include "codegen/cpu/dot.h"
#include "codegen/elementary.h"
#include "codegen/half.h"
#include "expr/scalar.h"
#include "support/error.h"

namespace hone {
namespace {

using llvm::CmpInst;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;  // NOLINT(readability-identifier-naming)

// The maths library's function for the operation, called for each lane.
Value* emitLibraryCall(llvm::IRBuilder<>& builder, Op op, Value* x, Value* y) {
  if (isBinary(op)) {
    return op == Op::Rem ? builder.CreateFRem(x, y) : builder.CreateBinaryIntrinsic(Intrinsic::pow, x, y);
  }
  llvm::Type* real = x->getType()->getScalarType();
  const std::string name = std::string(spellingOf(op)) + (real->isFloatTy() ? "f" : "");
  const llvm::FunctionCallee function =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, real, real);
  const auto call = [&](Value* element) {
    llvm::CallInst* result = builder.CreateCall(function, element);
    result->setDoesNotAccessMemory();  // Nothing reads errno.
    result->setDoesNotThrow();
    return result;
  };
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(x->getType());
  if (vector == nullptr) {
    return call(x);
  }
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
    x = builder.CreateInsertElement(x, call(builder.CreateExtractElement(x, lane)), lane);
  }
  return x;
}

Value* emitExtreme(llvm::IRBuilder<>& builder, CmpInst::Predicate wins, Value* a, Value* b) {
  if (llvm::isa<llvm::Constant>(a)) {
    std::swap(a, b);
  }
  // This keeps a NaN in `a`; the test for one in `b` folds away when that is a constant.
  Value* extreme = builder.CreateSelect(builder.CreateFCmp(wins, b, a), b, a);
  return builder.CreateSelect(builder.CreateFCmpUNO(b, b), b, extreme);
}

Value* emitReal(llvm::IRBuilder<>& builder, Op op, Value* a, Value* b) {
  if (isTranscendental(op) || op == Op::Rem) {
    const auto callLibrary = [&] { return emitLibraryCall(builder, op, a, b); };
    return a->getType()->getScalarType()->isFloatTy() ? emitElementary(builder, op, a, b, callLibrary)
                                                      : callLibrary();
  }
  const auto call = [&](Intrinsic::ID id) { return builder.CreateUnaryIntrinsic(id, a); };
  // clang-format off
  switch (op) {
    case Op::Add: return builder.CreateFAdd(a, b);
    case Op::Sub: return builder.CreateFSub(a, b);
    case Op::Mul: return builder.CreateFMul(a, b);
    case Op::Div: return builder.CreateFDiv(a, b);
    case Op::Min: return emitExtreme(builder, CmpInst::FCMP_OLT, a, b);
    case Op::Max: return emitExtreme(builder, CmpInst::FCMP_OGT, a, b);
    case Op::Eq: return builder.CreateFCmpOEQ(a, b);
    case Op::Lt: return builder.CreateFCmpOLT(a, b);
    case Op::Le: return builder.CreateFCmpOLE(a, b);
    case Op::Neg: return builder.CreateFNeg(a);
    case Op::Abs: return call(Intrinsic::fabs);
    case Op::Sqrt: return call(Intrinsic::sqrt);
    case Op::Floor: return call(Intrinsic::floor);
    case Op::Ceil: return call(Intrinsic::ceil);
    case Op::Round: return call(Intrinsic::nearbyint);
    default: throw InternalError("'{}' is not defined on floats", spellingOf(op));
  }
  // clang-format on
}

// The machine traps on a divisor of 0, and on the lowest value over -1, so those divide by 1 instead.
Value* emitDivision(llvm::IRBuilder<>& builder, Op op, bool hasSign, Value* a, Value* b) {
  const auto integer = [&](int64_t value) { return llvm::ConstantInt::getSigned(a->getType(), value); };
  Value* byZero = builder.CreateICmpEQ(b, integer(0));
  Value* isTrivial = hasSign ? builder.CreateOr(byZero, builder.CreateICmpEQ(b, integer(-1))) : byZero;
  b = builder.CreateSelect(isTrivial, integer(1), b);
  Value* quotient = hasSign ? builder.CreateSDiv(a, b) : builder.CreateUDiv(a, b);
  Value* remainder = builder.CreateSub(a, builder.CreateMul(quotient, b));
  if (hasSign && (op == Op::FloorDiv || op == Op::FloorMod)) {
    Value* roundedUp = builder.CreateAnd(builder.CreateICmpNE(remainder, integer(0)),
                                         builder.CreateICmpSLT(builder.CreateXor(remainder, b), integer(0)));
    quotient = builder.CreateSub(quotient, builder.CreateZExt(roundedUp, a->getType()));
    remainder = builder.CreateSelect(roundedUp, builder.CreateAdd(remainder, b), remainder);
  }
  if (op == Op::Rem || op == Op::FloorMod) {
    return remainder;
  }
  return builder.CreateSelect(isTrivial, builder.CreateSelect(byZero, integer(0), builder.CreateNeg(a)),
                              quotient);
}

// LLVM leaves a shift by the width or more undefined.
Value* emitShift(llvm::IRBuilder<>& builder, Op op, bool hasSign, Value* a, Value* b) {
  Value* most = llvm::ConstantInt::get(a->getType(), a->getType()->getScalarSizeInBits() - 1);
  Value* fits = builder.CreateICmpULE(b, most);
  Value* count = builder.CreateSelect(fits, b, most);
  if (op == Op::ShiftRight && hasSign) {
    return builder.CreateAShr(a, count);
  }
  return builder.CreateSelect(
      fits, op == Op::ShiftLeft ? builder.CreateShl(a, count) : builder.CreateLShr(a, count),
      llvm::Constant::getNullValue(a->getType()));
}

Value* emitInteger(llvm::IRBuilder<>& builder, Op op, bool hasSign, Value* a, Value* b) {
  // clang-format off
  switch (op) {
    case Op::Add: return builder.CreateAdd(a, b);
    case Op::Sub: return builder.CreateSub(a, b);
    case Op::Mul: return builder.CreateMul(a, b);
    case Op::Div: case Op::Rem: case Op::FloorDiv: case Op::FloorMod: return emitDivision(builder, op, hasSign, a, b);
    case Op::Min: return builder.CreateBinaryIntrinsic(hasSign ? Intrinsic::smin : Intrinsic::umin, a, b);
    case Op::Max: return builder.CreateBinaryIntrinsic(hasSign ? Intrinsic::smax : Intrinsic::umax, a, b);
    case Op::And: case Op::BitAnd: return builder.CreateAnd(a, b);
    case Op::Or: case Op::BitOr: return builder.CreateOr(a, b);
    case Op::BitXor: return builder.CreateXor(a, b);
    case Op::ShiftLeft: case Op::ShiftRight: return emitShift(builder, op, hasSign, a, b);
    case Op::Eq: return builder.CreateICmpEQ(a, b);
    case Op::Lt: return builder.CreateICmp(hasSign ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, a, b);
    case Op::Le: return builder.CreateICmp(hasSign ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, a, b);
    case Op::Not: return builder.CreateNot(a);
    case Op::Neg: return builder.CreateNeg(a);
    case Op::Abs: return hasSign ? builder.CreateBinaryIntrinsic(Intrinsic::abs, a, builder.getFalse()) : a;
    default: throw InternalError("'{}' is not defined on integers", spellingOf(op));
  }
  // clang-format on
}

Value* roundedToHalf(llvm::IRBuilder<>& builder, Value* value, DType type) {
  return emitHalfFromBits(builder, emitHalfToBits(builder, value, type), type);
}

Value* emitReinterpretation(llvm::IRBuilder<>& builder, Value* value, DType from, DType to) {
  if (isHalfFloat(from) || isHalfFloat(to)) {
    return isHalfFloat(to) ? emitHalfFromBits(builder, value, to) : emitHalfToBits(builder, value, from);
  }
  return builder.CreateBitCast(value, value->getType()->getWithNewType(llvmType(builder.getContext(), to)));
}

Value* emitPacking(llvm::IRBuilder<>& builder, Op op, Value* a, Value* b) {
  llvm::Type* wide = a->getType()->getWithNewBitWidth(2 * a->getType()->getScalarSizeInBits());
  if (op == Op::WidenBytes) {
    Value* bytes = splitLanes(builder, a, 8);
    return builder.CreateBitCast(builder.CreateSExt(bytes, bytes->getType()->getWithNewBitWidth(16)), wide);
  }
  Value* high = builder.CreateShl(builder.CreateZExt(b, wide), a->getType()->getScalarSizeInBits());
  return builder.CreateOr(high, builder.CreateZExt(a, wide));
}

// LLVM's own saturating conversion takes the lanes one at a time.
Value* emitNarrowInteger(llvm::IRBuilder<>& builder, Value* value, DType to, llvm::Type* type) {
  const auto real = [&](Scalar bound) {
    return llvm::ConstantFP::get(value->getType(), static_cast<double>(bound.integer));
  };
  if (isSigned(to)) {
    value = builder.CreateSelect(builder.CreateFCmpUNO(value, value), real({}), value);
  }
  value = builder.CreateSelect(builder.CreateFCmpOGT(value, real(lowestOf(to))), value, real(lowestOf(to)));
  value = builder.CreateSelect(builder.CreateFCmpOLT(value, real(highestOf(to))), value, real(highestOf(to)));
  return builder.CreateTrunc(builder.CreateFPToSI(value, type->getWithNewBitWidth(32)), type);
}

}  // namespace

llvm::Type* llvmType(llvm::LLVMContext& context, DType type, int lanes) {
  llvm::Type* element = llvm::Type::getIntNTy(context, type.bits);
  if (isFloat(type)) {
    element = type != DType::Float64 ? llvm::Type::getFloatTy(context) : llvm::Type::getDoubleTy(context);
  }
  return lanes == 1 ? element : llvm::FixedVectorType::get(element, lanes);
}

Value* emitOperation(llvm::IRBuilder<>& builder, Op op, DType type, Value* a, Value* b) {
  if (op == Op::ToBits || op == Op::FromBits) {
    return emitReinterpretation(builder, a, type, resultTypeOf(op, type));
  }
  if (op == Op::Join || op == Op::WidenBytes) {
    return emitPacking(builder, op, a, b);
  }
  if (!isFloat(type)) {
    return emitInteger(builder, op, isSigned(type), a, b);
  }
  Value* result = emitReal(builder, op, a, b);
  const bool isExact = isComparison(op) || op == Op::Min || op == Op::Max || op == Op::Neg || op == Op::Abs;
  return isHalfFloat(type) && !isExact ? roundedToHalf(builder, result, type) : result;
}

Value* emitConversion(llvm::IRBuilder<>& builder, Value* value, DType from, DType to, int lanes) {
  llvm::Type* type = llvmType(builder.getContext(), to, lanes);
  if (to == DType::Bool) {
    Value* zero = llvm::Constant::getNullValue(value->getType());
    return isFloat(from) ? builder.CreateFCmpUNE(value, zero) : builder.CreateICmpNE(value, zero);
  }
  if (isHalfFloat(to)) {
    // An integer that a float must round is too large for a float16 anyway.
    const DType between = to == DType::Float16 || byteSize(from) <= 2 ? DType::Float32 : DType::Float64;
    return roundedToHalf(builder,
                         isFloat(from) ? value : emitConversion(builder, value, from, between, lanes), to);
  }
  if (isFloat(from) && !isFloat(to) && byteSize(to) <= 2) {
    return emitNarrowInteger(builder, value, to, type);
  }
  if (isFloat(from)) {
    return isFloat(to) ? builder.CreateFPCast(value, type)
                       : builder.CreateIntrinsic(
                             type, isSigned(to) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {value});
  }
  if (isFloat(to)) {
    return isSigned(from) ? builder.CreateSIToFP(value, type) : builder.CreateUIToFP(value, type);
  }
  return builder.CreateIntCast(value, type, isSigned(from));
}

}  // namespace hone
