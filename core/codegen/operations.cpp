#include "codegen/operations.h"

#include "support/error.h"

namespace hone {
namespace {

using llvm::CmpInst;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

// exp(x) = 2^n exp(r) with |r| <= ln(2) / 2, where the Taylor series to r^7 is as exact as a float.
Value* emitExp(llvm::IRBuilder<>& builder, Value* x) {
  const llvm::IRBuilder<>::FastMathFlagGuard guard(builder);
  const auto real = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };
  // Past these the result is 0 or infinity anyway. NaN fails both tests and stays.
  x = builder.CreateSelect(builder.CreateFCmpOGT(real(-105), x), real(-105), x);
  x = builder.CreateSelect(builder.CreateFCmpOLT(real(89), x), real(89), x);
  // Adding 1.5 * 2^23 rounds to a whole number, which is then in the low bits.
  Value* shifted = builder.CreateFAdd(builder.CreateFMul(x, real(llvm::numbers::log2e)), real(0x1.8p23));
  Value* n = builder.CreateFSub(shifted, real(0x1.8p23));
  constexpr double kLn2High = 0x1.62e4p-1;  // Short enough that its product with n is exact.
  Value* r = builder.CreateFSub(x, builder.CreateFMul(n, real(kLn2High)));
  r = builder.CreateFSub(r, builder.CreateFMul(n, real(llvm::numbers::ln2 - kLn2High)));
  Value* series = real(1.0 / 5040);
  for (double factorial : {720, 120, 24, 6, 2, 1, 1}) {
    series = builder.CreateFAdd(builder.CreateFMul(series, r), real(1 / factorial));
  }
  // Scale in two halves, since 2^n itself may be out of range.
  llvm::Type* bits = x->getType()->getWithNewType(builder.getInt32Ty());
  Value* exponent =
      builder.CreateSub(builder.CreateBitCast(shifted, bits), builder.CreateBitCast(real(0x1.8p23), bits));
  Value* half = builder.CreateAShr(exponent, 1);
  for (Value* part : {half, builder.CreateSub(exponent, half)}) {
    Value* power = builder.CreateShl(builder.CreateAdd(part, llvm::ConstantInt::get(bits, 127)), 23);
    series = builder.CreateFMul(series, builder.CreateBitCast(power, x->getType()));
  }
  return series;
}

Value* emitExtreme(llvm::IRBuilder<>& builder, CmpInst::Predicate wins, Value* a, Value* b) {
  if (llvm::isa<llvm::Constant>(a)) {
    std::swap(a, b);
  }
  // This keeps a NaN in `a`; the test for one in `b` folds away when that is a constant.
  Value* extreme = builder.CreateSelect(builder.CreateFCmp(wins, b, a), b, a);
  return builder.CreateSelect(builder.CreateFCmpUNO(b, b), b, extreme);
}

Value* emitReal(llvm::IRBuilder<>& builder, Op op, DType type, Value* a, Value* b) {
  const auto call = [&](Intrinsic::ID id) { return builder.CreateUnaryIntrinsic(id, a); };
  // clang-format off
  switch (op) {
    case Op::Add: return builder.CreateFAdd(a, b);
    case Op::Sub: return builder.CreateFSub(a, b);
    case Op::Mul: return builder.CreateFMul(a, b);
    case Op::Div: return builder.CreateFDiv(a, b);
    case Op::Rem: return builder.CreateFRem(a, b);
    case Op::Min: return emitExtreme(builder, CmpInst::FCMP_OLT, a, b);
    case Op::Max: return emitExtreme(builder, CmpInst::FCMP_OGT, a, b);
    case Op::Pow: return builder.CreateBinaryIntrinsic(Intrinsic::pow, a, b);
    case Op::Eq: return builder.CreateFCmpOEQ(a, b);
    case Op::Lt: return builder.CreateFCmpOLT(a, b);
    case Op::Le: return builder.CreateFCmpOLE(a, b);
    case Op::Neg: return builder.CreateFNeg(a);
    case Op::Abs: return call(Intrinsic::fabs);
    case Op::Sqrt: return call(Intrinsic::sqrt);
    case Op::Exp: return type == DType::Float32 ? emitExp(builder, a) : call(Intrinsic::exp);
    case Op::Log: return call(Intrinsic::log);
    case Op::Tanh: return call(Intrinsic::tanh);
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

Value* emitInteger(llvm::IRBuilder<>& builder, Op op, bool hasSign, Value* a, Value* b) {
  // clang-format off
  switch (op) {
    case Op::Add: return builder.CreateAdd(a, b);
    case Op::Sub: return builder.CreateSub(a, b);
    case Op::Mul: return builder.CreateMul(a, b);
    case Op::Div: case Op::Rem: case Op::FloorDiv: case Op::FloorMod: return emitDivision(builder, op, hasSign, a, b);
    case Op::Min: return builder.CreateBinaryIntrinsic(hasSign ? Intrinsic::smin : Intrinsic::umin, a, b);
    case Op::Max: return builder.CreateBinaryIntrinsic(hasSign ? Intrinsic::smax : Intrinsic::umax, a, b);
    case Op::And: return builder.CreateAnd(a, b);
    case Op::Or: return builder.CreateOr(a, b);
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

}  // namespace

llvm::Type* llvmType(llvm::LLVMContext& context, DType type, int lanes) {
  llvm::Type* element = llvm::Type::getIntNTy(context, type == DType::Bool ? 1 : 8 * byteSize(type));
  if (isFloat(type)) {
    element = type == DType::Float32 ? llvm::Type::getFloatTy(context) : llvm::Type::getDoubleTy(context);
  }
  return lanes == 1 ? element : llvm::FixedVectorType::get(element, lanes);
}

Value* emitOperation(llvm::IRBuilder<>& builder, Op op, DType type, Value* a, Value* b) {
  return isFloat(type) ? emitReal(builder, op, type, a, b) : emitInteger(builder, op, isSigned(type), a, b);
}

Value* emitConversion(llvm::IRBuilder<>& builder, Value* value, DType from, DType to, int lanes) {
  llvm::Type* type = llvmType(builder.getContext(), to, lanes);
  if (to == DType::Bool) {
    Value* zero = llvm::Constant::getNullValue(value->getType());
    return isFloat(from) ? builder.CreateFCmpUNE(value, zero) : builder.CreateICmpNE(value, zero);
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
