#include "codegen/cpu/dot.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Intrinsics.h>

#include <algorithm>
#include <array>
#include <bit>

#include "target/dot_instructions.h"

namespace hone {
namespace {

using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;  // NOLINT(readability-identifier-naming)

constexpr unsigned kFewestLanes = 4;

unsigned lanesOf(const Value* value) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector != nullptr ? vector->getNumElements() : 1;
}

// The first `lanes` lanes, of which those that the value lacks are zero.
Value* resized(llvm::IRBuilder<>& builder, Value* value, unsigned lanes) {
  const unsigned own = lanesOf(value);
  value = builder.CreateBitCast(value, llvm::FixedVectorType::get(value->getType()->getScalarType(), own));
  llvm::SmallVector<int> picks;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    picks.push_back(static_cast<int>(std::min(lane, own)));
  }
  return own == lanes
             ? value
             : builder.CreateShuffleVector(value, llvm::Constant::getNullValue(value->getType()), picks);
}

Value* sumsOfPairs(llvm::IRBuilder<>& builder, Value* value) {
  const auto everyOther = [&](unsigned first) {
    return builder.CreateShuffleVector(value, llvm::createStrideMask(first, 2, lanesOf(value) / 2));
  };
  Value* even = everyOther(0);
  return builder.CreateAdd(even, everyOther(1));
}

Value* emitPlainDot(llvm::IRBuilder<>& builder, Op op, Value* a, Value* b) {
  const auto widened = [&](Value* words, bool hasSign) {
    Value* parts = splitLanes(builder, words, op == Op::DotShorts ? 16 : 8);
    return builder.CreateIntCast(parts, parts->getType()->getWithNewBitWidth(32), hasSign);
  };
  Value* left = widened(a, op == Op::DotShorts || op == Op::DotSignedBytes);
  Value* pairs = sumsOfPairs(builder, builder.CreateMul(left, widened(b, true)));
  if (op == Op::DotBytesSaturating) {
    pairs = builder.CreateBinaryIntrinsic(Intrinsic::smax, pairs,
                                          llvm::ConstantInt::getSigned(pairs->getType(), INT16_MIN));
    pairs = builder.CreateBinaryIntrinsic(Intrinsic::smin, pairs,
                                          llvm::ConstantInt::getSigned(pairs->getType(), INT16_MAX));
  }
  return op == Op::DotShorts ? pairs : sumsOfPairs(builder, pairs);
}

Value* emitPlainBFloatDot(llvm::IRBuilder<>& builder, Value* a, Value* b, Value* sum) {
  const auto real = [&](Value* bits) { return builder.CreateBitCast(bits, sum->getType()); };
  Value* low = builder.CreateFMul(real(builder.CreateShl(a, 16)), real(builder.CreateShl(b, 16)));
  Value* high =
      builder.CreateFMul(real(builder.CreateAnd(a, 0xffff0000)), real(builder.CreateAnd(b, 0xffff0000)));
  return builder.CreateFAdd(sum, builder.CreateFAdd(low, high));
}

// On vectors of a length that an instruction may have.
Value* emitWholeDot(llvm::IRBuilder<>& builder, const Target& target, Op op, Value* a, Value* b, Value* sum) {
  const DotInstruction* instruction = findDotInstruction(target, op, static_cast<int>(lanesOf(a)));
  if (instruction == nullptr) {
    return op == Op::DotBFloats ? emitPlainBFloatDot(builder, a, b, sum)
                                : builder.CreateAdd(sum, emitPlainDot(builder, op, a, b));
  }
  const Intrinsic::ID intrinsic = llvm::Function::lookupIntrinsicID(instruction->intrinsic);
  const auto operand = [&](Value* words) {
    Value* parts = splitLanes(builder, words, instruction->operandBits);
    return op == Op::DotBFloats
               ? builder.CreateBitCast(parts, parts->getType()->getWithNewType(builder.getBFloatTy()))
               : parts;
  };
  Value* left = operand(a);
  Value* right = operand(b);
  if (instruction->result == DotInstruction::kAccumulated) {
    return builder.CreateIntrinsic(sum->getType(), intrinsic, {sum, left, right});
  }
  Value* result = builder.CreateIntrinsic(intrinsic, {}, {left, right});
  if (instruction->result == DotInstruction::kProduct) {
    return builder.CreateAdd(sum, result);
  }
  return emitWholeDot(builder, target, Op::DotShorts, builder.CreateBitCast(result, sum->getType()),
                      llvm::ConstantInt::get(sum->getType(), 0x10001), sum);
}

}  // namespace

Value* splitLanes(llvm::IRBuilder<>& builder, Value* value, unsigned bits) {
  const unsigned count = lanesOf(value) * value->getType()->getScalarSizeInBits() / bits;
  return builder.CreateBitCast(value, llvm::FixedVectorType::get(builder.getIntNTy(bits), count));
}

Value* emitDot(llvm::IRBuilder<>& builder, const Target& target, Op op, Value* a, Value* b, Value* sum) {
  const unsigned lanes = std::max(std::bit_ceil(lanesOf(a)), kFewestLanes);
  const std::array whole{resized(builder, a, lanes), resized(builder, b, lanes),
                         resized(builder, sum, lanes)};
  return builder.CreateBitCast(
      resized(builder, emitWholeDot(builder, target, op, whole[0], whole[1], whole[2]), lanesOf(a)),
      sum->getType());
}

}  // namespace hone
