#include "codegen/half.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace hone {
namespace {

using llvm::Value;

constexpr int kDroppedBits = 23 - 10;
constexpr uint32_t kBiasChange = (127 - 15) << 23;
constexpr uint32_t kHalfSign = 0x8000;
constexpr uint32_t kHalfInfinity = 0x7c00;
constexpr uint32_t kHalfNan = 0x7e00;
constexpr uint32_t kSmallestNormalHalf = 0x400;
constexpr uint32_t kFloatInfinity = 0x7f800000;
constexpr uint32_t kFloatQuietBit = 0x400000;

bool hasConversions(const llvm::IRBuilder<>& builder) {
  const llvm::Function& function = *builder.GetInsertBlock()->getParent();
  return llvm::Triple(function.getParent()->getTargetTriple()).isAArch64() ||
         function.getFnAttribute("target-features").getValueAsString().contains("+f16c");
}

llvm::Type* withElements(Value* value, llvm::Type* element) {
  return value->getType()->getWithNewType(element);
}

// Rounds toward zero and sets the last bit if that lost anything, so that a second rounding goes the way that
// a single one would have.
Value* floatRoundedToOdd(llvm::IRBuilder<>& builder, Value* value) {
  llvm::Type* words = withElements(value, builder.getInt32Ty());
  Value* nearest = builder.CreateFPTrunc(value, withElements(value, builder.getFloatTy()));
  Value* rounded =
      builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, builder.CreateFPExt(nearest, value->getType()));
  Value* exact = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
  Value* truncated = builder.CreateSub(builder.CreateBitCast(nearest, words),
                                       builder.CreateZExt(builder.CreateFCmpOGT(rounded, exact), words));
  Value* odd = builder.CreateOr(truncated, builder.CreateZExt(builder.CreateFCmpONE(rounded, exact), words));
  return builder.CreateBitCast(odd, nearest->getType());
}

Value* floatToBFloat16Bits(llvm::IRBuilder<>& builder, Value* value) {
  Value* bits = builder.CreateBitCast(value, withElements(value, builder.getInt32Ty()));
  Value* isOdd = builder.CreateAnd(builder.CreateLShr(bits, 16), 1);
  Value* raised =
      builder.CreateAdd(builder.CreateAdd(bits, llvm::ConstantInt::get(bits->getType(), 0x7fff)), isOdd);
  // Rounding could turn a NaN into an infinity or a zero.
  Value* result = builder.CreateSelect(builder.CreateFCmpUNO(value, value),
                                       builder.CreateOr(bits, kFloatQuietBit), raised);
  return builder.CreateTrunc(builder.CreateLShr(result, 16), withElements(value, builder.getInt16Ty()));
}

}  // namespace

Value* emitHalfFromBits(llvm::IRBuilder<>& builder, Value* bits, DType type) {
  const llvm::IRBuilder<>::FastMathFlagGuard guard(builder);
  builder.clearFastMathFlags();
  llvm::Type* floats = withElements(bits, builder.getFloatTy());
  llvm::Type* words = withElements(bits, builder.getInt32Ty());
  if (type == DType::BFloat16) {
    return builder.CreateBitCast(builder.CreateShl(builder.CreateZExt(bits, words), 16), floats);
  }
  if (hasConversions(builder)) {
    return builder.CreateFPExt(builder.CreateBitCast(bits, withElements(bits, builder.getHalfTy())), floats);
  }
  const auto word = [&](uint32_t value) { return llvm::ConstantInt::get(words, value); };
  Value* wide = builder.CreateZExt(bits, words);
  Value* magnitude = builder.CreateAnd(wide, kHalfSign - 1);
  Value* moved = builder.CreateShl(magnitude, kDroppedBits);
  Value* subnormal =
      builder.CreateFMul(builder.CreateSIToFP(magnitude, floats), llvm::ConstantFP::get(floats, 0x1p-24));
  Value* result = builder.CreateSelect(builder.CreateICmpSLT(magnitude, word(kSmallestNormalHalf)),
                                       builder.CreateBitCast(subnormal, words),
                                       builder.CreateAdd(moved, word(kBiasChange)));
  result = builder.CreateSelect(builder.CreateICmpSLT(magnitude, word(kHalfInfinity)), result,
                                builder.CreateOr(moved, kFloatInfinity));
  return builder.CreateBitCast(
      builder.CreateOr(result, builder.CreateShl(builder.CreateAnd(wide, kHalfSign), 16)), floats);
}

Value* emitHalfToBits(llvm::IRBuilder<>& builder, Value* value, DType type) {
  const llvm::IRBuilder<>::FastMathFlagGuard guard(builder);
  builder.clearFastMathFlags();
  if (value->getType()->getScalarType()->isDoubleTy()) {
    value = floatRoundedToOdd(builder, value);
  }
  if (type == DType::BFloat16) {
    return floatToBFloat16Bits(builder, value);
  }
  llvm::Type* shorts = withElements(value, builder.getInt16Ty());
  if (hasConversions(builder)) {
    return builder.CreateBitCast(builder.CreateFPTrunc(value, withElements(value, builder.getHalfTy())),
                                 shorts);
  }
  llvm::Type* words = withElements(value, builder.getInt32Ty());
  const auto word = [&](uint32_t constant) { return llvm::ConstantInt::get(words, constant); };
  const auto real = [&](double constant) { return llvm::ConstantFP::get(value->getType(), constant); };
  Value* magnitude = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
  Value* bits = builder.CreateBitCast(magnitude, words);

  // The last place of 0.5 is that of a subnormal half, so the addition does the rounding.
  Value* subnormal = builder.CreateSub(builder.CreateBitCast(builder.CreateFAdd(magnitude, real(0.5)), words),
                                       builder.CreateBitCast(real(0.5), words));
  Value* isOdd = builder.CreateAnd(builder.CreateLShr(bits, kDroppedBits), 1);
  Value* raised =
      builder.CreateAdd(builder.CreateAdd(bits, word((1U << (kDroppedBits - 1)) - 1 - kBiasChange)), isOdd);
  Value* result = builder.CreateSelect(builder.CreateFCmpOLT(magnitude, real(0x1p-14)), subnormal,
                                       builder.CreateLShr(raised, kDroppedBits));
  result = builder.CreateSelect(builder.CreateFCmpOLT(magnitude, real(0x1p16)), result, word(kHalfInfinity));
  result = builder.CreateSelect(builder.CreateFCmpUNO(value, value), word(kHalfNan), result);
  Value* sign = builder.CreateAnd(builder.CreateLShr(builder.CreateBitCast(value, words), 16), kHalfSign);
  return builder.CreateTrunc(builder.CreateOr(result, sign), shorts);
}

}  // namespace hone
