#include "codegen/elementary.h"

#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>

#include "support/error.h"

namespace hone {
namespace {

using llvm::Value;
using Coefficients = std::span<const double>;

// Minimax fits for relative error, the highest power first.
// exp(r) for |r| <= ln(2) / 2, to 9.2e-8.
constexpr std::array kExp{0.00829030853, 0.0418979637, 0.166676372, 0.499991506, 0.999999702, 1.0};
// log(1 + f) = f + f^2 P(f) for 1 + f between sqrt(1/2) and sqrt(2), to 3e-8.
constexpr std::array kLog{0.0873484239, -0.143075213, 0.149179742, -0.165705085,
                          0.199620724,  -0.250017554, 0.333339512, -0.499999911};
// x P(x^2) / Q(x^2), to 2.2e-8, as far as where the function rounds to 1.
constexpr std::array kTanhAbove{1.33842954e-08, 2.06358254e-05, 0.00349745783, 0.133826882, 1.0};
constexpr std::array kTanhBelow{7.79025072e-07, 0.000328851776, 0.0258843619, 0.467160076, 1.0};
constexpr double kTanhIsOne = 9.02;
constexpr std::array kErfAbove{2.05008678e-06, 0.000284883572, 0.00376564148,
                               0.0527487993,   0.190406993,    1.12837911};
constexpr std::array kErfBelow{3.80917554e-05, 0.00116254203, 0.0149692651, 0.114109337, 0.502076566, 1.0};
constexpr double kErfIsOne = 3.92;
// x P(x^2), to 2.4e-8: the sine as far as pi / 2, and the others as far as 1.
constexpr std::array kSin{2.6057803e-06, -0.000198096028, 0.00833306624, -0.166666596, 1.0};
constexpr std::array kSinh{0.00020372195, 0.00833028371, 0.16666716, 1.0};
constexpr std::array kAtan{0.00292068769, -0.0163679108, 0.0432118343,
                           -0.0755221217, 0.106660037,   -0.142110551,
                           0.199937728,   -0.333331527,  1.0};

// Taylor's series of (exp(x) - 1) / x, and that of 2 atanh(x) / x in powers of x^2.
constexpr std::array kExpSeries{1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720,
                                1.0 / 120,     1.0 / 24,     1.0 / 6,     1.0 / 2,    1.0};
constexpr std::array kLogSeries{2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2.0};

// Below this, a double holds a float's quotient with the bits to spare for what is left over.
constexpr double kLargestReduced = 0x1p28;
constexpr double kInversePiHigh = 0x1.45f306dp-2;  // Its product with a float is exact.
constexpr double kInversePiLow = 0x1.9391054a7f09dp-31;
constexpr double kRoundsDouble = 0x1.8p52;  // Adding it rounds to a whole number, which the low bits hold.

constexpr double kLn2High = 0x1.62e4p-1;  // Short enough that its product with an exponent is exact.
constexpr double kLn2Low = std::numbers::ln2 - kLn2High;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kFractionBits = 23;

class Elementary {
 public:
  Elementary(llvm::IRBuilder<>& builder, llvm::Type* floats)
      : builder_(builder),
        floats_(floats),
        words_(floats->getWithNewType(builder.getIntNTy(floats->getScalarSizeInBits()))) {}

  // exp(x) = 2^n exp(r). NaN fails both tests of the range, and stays.
  Value* exp(Value* x) {
    // An underflow costs a hundred cycles on many CPUs, and masked attention scores are full of them.
    Value* isZero = builder_.CreateFCmpOLT(x, real(-104));
    const bool hasScaling = isFullAvx512Vector();
    x = atMost(hasScaling ? x : builder_.CreateSelect(isZero, real(0), x), 89);
    // Adding 1.5 * 2^23 rounds to a whole number. The low bits then hold n plus two biases.
    constexpr double kShift = 0x1.8p23 + 2 * 127;
    Value* shifted = multiplyAdd(x, real(std::numbers::log2e), real(kShift));
    Value* n = builder_.CreateFSub(shifted, real(kShift));
    Value* result = polynomial(kExp, multiplyAdd(n, real(-kLn2Low), multiplyAdd(n, real(-kLn2High), x)));
    if (hasScaling) {
      constexpr int kUsualRounding = 4;
      Value* wanted = builder_.CreateBitCast(builder_.CreateNot(isZero), builder_.getInt16Ty());
      return builder_.CreateIntrinsic(llvm::Intrinsic::x86_avx512_mask_scalef_ps_512, {},
                                      {result, n, real(0), wanted, builder_.getInt32(kUsualRounding)});
    }
    // Scale in two halves, since 2^n itself may be out of range.
    Value* half = builder_.CreateLShr(bitsOf(shifted), 1);
    for (Value* exponent : {half, builder_.CreateSub(bitsOf(shifted), half)}) {
      result = builder_.CreateFMul(result, fromBits(builder_.CreateShl(exponent, kFractionBits)));
    }
    return builder_.CreateSelect(isZero, real(0), result);
  }

  // log(x) = n ln(2) + log(1 + f).
  Value* log(Value* x) {
    Value* isSubnormal = builder_.CreateFCmpOLT(x, real(0x1p-126));
    Value* bits = bitsOf(builder_.CreateSelect(isSubnormal, builder_.CreateFMul(x, real(0x1p23)), x));
    Value* exponent =
        builder_.CreateAShr(builder_.CreateSub(bits, bitsOf(real(std::numbers::sqrt2 / 2))), kFractionBits);
    Value* f = builder_.CreateFSub(
        fromBits(builder_.CreateSub(bits, builder_.CreateShl(exponent, kFractionBits))), real(1));
    Value* n = builder_.CreateFSub(builder_.CreateSIToFP(exponent, floats_),
                                   builder_.CreateSelect(isSubnormal, real(kFractionBits), real(0)));
    Value* small =
        multiplyAdd(builder_.CreateFMul(f, f), polynomial(kLog, f), builder_.CreateFMul(n, real(kLn2Low)));
    Value* result = multiplyAdd(n, real(kLn2High), builder_.CreateFAdd(small, f));

    result = builder_.CreateSelect(builder_.CreateFCmpOLT(x, real(kInfinity)), result, x);
    result = builder_.CreateSelect(builder_.CreateFCmpOEQ(x, real(0)), real(-kInfinity), result);
    return builder_.CreateSelect(builder_.CreateFCmpOLT(x, real(0)), notANumber(), result);
  }

  // log(u) / (u - 1) changes slowly, so it does no harm that u = 1 + x is rounded.
  Value* logOfOnePlus(Value* x) {
    Value* u = builder_.CreateFAdd(x, real(1));
    Value* result = builder_.CreateFMul(log(u), builder_.CreateFDiv(x, builder_.CreateFSub(u, real(1))));
    return builder_.CreateSelect(
        builder_.CreateOr(builder_.CreateFCmpOEQ(u, real(1)), builder_.CreateFCmpOEQ(u, real(kInfinity))), x,
        result);
  }

  // An odd function that rises to 1, which it has reached at `limit`.
  Value* saturating(Value* x, Coefficients above, Coefficients below, double limit) {
    Value* magnitude = abs(x);
    Value* square = builder_.CreateFMul(x, x);
    Value* ratio = builder_.CreateFDiv(builder_.CreateFMul(magnitude, polynomial(above, square)),
                                       polynomial(below, square));
    Value* result =
        builder_.CreateSelect(builder_.CreateFCmpOGE(magnitude, real(limit)), real(1), atMost(ratio, 1));
    return withSignOf(x, result);
  }

  Value* expLessOne(Value* x) {
    return builder_.CreateSelect(isBelow(abs(x), 0.5), times(x, polynomial(kExpSeries, x)),
                                 plus(exp(x), real(-1)));
  }

  // From exp(x / 2), since exp(x) overflows before they do.
  Value* hyperbolic(Value* x, bool isOdd) {
    Value* root = exp(times(abs(x), real(0.5)));
    Value* rising = times(times(root, real(0.5)), root);
    Value* result = plus(rising, builder_.CreateFDiv(real(isOdd ? -0.25 : 0.25), rising));
    return isOdd ? builder_.CreateSelect(isBelow(abs(x), 1), odd(kSinh, x), withSignOf(x, result)) : result;
  }

  Value* areaSine(Value* x) {
    Value* square = times(x, x);
    Value* rise = builder_.CreateFDiv(square, plus(sqrt(plus(square, real(1))), real(1)));
    return withSignOf(x, area(abs(x), rise));
  }

  Value* areaCosine(Value* x) {
    Value* excess = plus(x, real(-1));
    return builder_.CreateSelect(isBelow(x, 1), notANumber(),
                                 area(excess, sqrt(times(excess, plus(x, real(1))))));
  }

  Value* areaTangent(Value* x) {
    Value* ratio = builder_.CreateFDiv(plus(abs(x), abs(x)), builder_.CreateFSub(real(1), abs(x)));
    return withSignOf(x, times(logOfOnePlus(ratio), real(0.5)));
  }

  Value* arcTangent(Value* x) { return withSignOf(x, angle(abs(x), real(1))); }
  Value* arcSine(Value* x) { return withSignOf(x, angle(abs(x), otherSide(x))); }
  Value* arcCosine(Value* x) {
    Value* acute = angle(otherSide(x), abs(x));
    return builder_.CreateSelect(isBelow(x, 0), builder_.CreateFSub(real(std::numbers::pi), acute), acute);
  }

  // sin(x + pi * halfTurns). The nearest multiple of pi is taken off in doubles.
  Value* sine(Value* x, double halfTurns = 0) {
    Elementary wide = ofDoubles();
    Value* high = times(widened(x), wide.real(kInversePiHigh));
    Value* low = times(widened(x), wide.real(kInversePiLow));
    Value* turns = halfTurns == 0 ? plus(high, low) : plus(plus(high, low), wide.real(halfTurns));
    Value* rounded = plus(turns, wide.real(kRoundsDouble));
    Value* whole = builder_.CreateFSub(plus(rounded, wide.real(-kRoundsDouble)), wide.real(halfTurns));
    Value* rest = times(plus(builder_.CreateFSub(high, whole), low), wide.real(std::numbers::pi));
    Value* sign = builder_.CreateShl(wide.bitsOf(rounded), 63);
    Value* angle =
        builder_.CreateFPTrunc(wide.fromBits(builder_.CreateXor(wide.bitsOf(rest), sign)), floats_);
    // Rounding must not take it past 1, where an arc cosine or a root after it would give NaN.
    return withSignOf(angle, atMost(odd(kSin, abs(angle)), 1));
  }

  Value* remainder(Value* x, Value* y) {
    Value* quotient = builder_.CreateFPToSI(builder_.CreateFDiv(widened(x), widened(y)), words_);
    Value* taken = times(builder_.CreateSIToFP(quotient, ofDoubles().floats_), widened(y));
    return withSignOf(x, builder_.CreateFPTrunc(builder_.CreateFSub(widened(x), taken), floats_));
  }

  // In doubles, so that a power which a float can hold comes out exactly.
  Value* power(Value* x, Value* y) {
    Elementary wide = ofDoubles();
    Value* result = builder_.CreateFPTrunc(
        wide.expOfDouble(times(wide.logOfDouble(widened(abs(x))), widened(y))), floats_);
    // Any float past this is even.
    Value* whole = builder_.CreateFPToSI(builder_.CreateSelect(isBelow(abs(y), 0x1p24), y, real(0)), words_);
    Value* isFraction = builder_.CreateAnd(isBelow(abs(y), 0x1p24),
                                           builder_.CreateFCmpONE(builder_.CreateSIToFP(whole, floats_), y));
    Value* sign = builder_.CreateAnd(bitsOf(x), builder_.CreateShl(whole, 31));
    result = builder_.CreateSelect(builder_.CreateFCmpOEQ(abs(x), real(1)), real(1), result);
    result = builder_.CreateSelect(isFraction, result, fromBits(builder_.CreateOr(bitsOf(result), sign)));
    Value* isNegative = builder_.CreateAnd(isBelow(x, 0), isBelow(abs(x), kInfinity));
    result = builder_.CreateSelect(
        builder_.CreateAnd(isNegative, builder_.CreateOr(isFraction, builder_.CreateFCmpUNO(y, y))),
        notANumber(), result);
    return builder_.CreateSelect(builder_.CreateFCmpOEQ(y, real(0)), real(1), result);
  }

  // `usual` if every lane of `size` is small enough to be reduced.
  Value* unlessHuge(Value* size, Value* usual, const std::function<Value*()>& otherwise) {
    Value* fits = builder_.CreateFreeze(isBelow(abs(size), kLargestReduced));
    llvm::LLVMContext& context = builder_.getContext();
    llvm::BasicBlock* start = builder_.GetInsertBlock();
    auto* rare = llvm::BasicBlock::Create(context, "huge", start->getParent());
    auto* end = llvm::BasicBlock::Create(context, "reduced", start->getParent());
    builder_.CreateCondBr(floats_->isVectorTy() ? builder_.CreateAndReduce(fits) : fits, end, rare,
                          llvm::MDBuilder(context).createLikelyBranchWeights());
    builder_.SetInsertPoint(rare);
    Value* slow =
        builder_.CreateSelect(fits, usual, otherwise());  // A lane must not depend on its neighbours.
    builder_.CreateBr(end);
    builder_.SetInsertPoint(end);
    llvm::PHINode* result = builder_.CreatePHI(floats_, 2);
    result->addIncoming(usual, start);
    result->addIncoming(slow, rare);
    return result;
  }

 private:
  bool isFullAvx512Vector() const {
    const llvm::Function& function = *builder_.GetInsertBlock()->getParent();
    return floats_ == llvm::FixedVectorType::get(builder_.getFloatTy(), 16) &&
           function.getFnAttribute("target-features").getValueAsString().contains("+evex512");
  }

  // log(1 + x + rest), where `rest` tends to x and may overflow before it.
  Value* area(Value* x, Value* rest) {
    Value* isSmall = isBelow(x, 0x1p25);
    return plus(logOfOnePlus(builder_.CreateSelect(isSmall, plus(x, rest), x)),
                builder_.CreateSelect(isSmall, real(0), real(std::numbers::ln2)));
  }

  // Of a right triangle, between its side `run` and its hypotenuse.
  Value* angle(Value* rise, Value* run) {
    Value* isSteep = builder_.CreateFCmpOLT(run, rise);
    Value* shallow = odd(kAtan, builder_.CreateFDiv(builder_.CreateSelect(isSteep, run, rise),
                                                    builder_.CreateSelect(isSteep, rise, run)));
    return builder_.CreateSelect(isSteep, builder_.CreateFSub(real(std::numbers::pi / 2), shallow), shallow);
  }

  // Where the hypotenuse is 1.
  Value* otherSide(Value* x) { return sqrt(times(builder_.CreateFSub(real(1), x), plus(x, real(1)))); }

  // These two serve a float's range, to 1e-12. The logarithm's operand is not negative.
  Value* logOfDouble(Value* x) {
    constexpr int kDoubleFractionBits = 52;
    constexpr double kBias = 0x1p512;  // Keeps the exponent positive, since AVX2 cannot shift a signed one.
    Value* exponent = builder_.CreateLShr(
        builder_.CreateSub(bitsOf(x), bitsOf(real(std::numbers::sqrt2 / 2 / kBias))), kDoubleFractionBits);
    Value* mantissa = fromBits(
        builder_.CreateSub(bitsOf(times(x, real(kBias))), builder_.CreateShl(exponent, kDoubleFractionBits)));
    Value* n = plus(fromBits(builder_.CreateOr(exponent, bitsOf(real(kRoundsDouble)))),
                    real(-kRoundsDouble - std::log2(kBias)));
    Value* ratio = builder_.CreateFDiv(plus(mantissa, real(-1)), plus(mantissa, real(1)));
    Value* result = multiplyAdd(n, real(std::numbers::ln2), odd(kLogSeries, ratio));
    result = builder_.CreateSelect(isBelow(x, kInfinity), result, x);
    return builder_.CreateSelect(builder_.CreateFCmpOEQ(x, real(0)), real(-kInfinity), result);
  }

  Value* expOfDouble(Value* x) {
    constexpr double kShift = kRoundsDouble + 1023;
    x = atMost(builder_.CreateSelect(isBelow(x, -200), real(-200), x), 200);
    Value* shifted = multiplyAdd(x, real(std::numbers::log2e), real(kShift));
    Value* r = multiplyAdd(plus(shifted, real(-kShift)), real(-std::numbers::ln2), x);
    return times(multiplyAdd(r, polynomial(kExpSeries, r), real(1)),
                 fromBits(builder_.CreateShl(bitsOf(shifted), 52)));
  }

  Elementary ofDoubles() { return {builder_, floats_->getWithNewType(builder_.getDoubleTy())}; }
  Value* widened(Value* x) { return builder_.CreateFPExt(x, ofDoubles().floats_); }
  Value* notANumber() const { return llvm::ConstantFP::getNaN(floats_); }
  Value* plus(Value* a, Value* b) { return builder_.CreateFAdd(a, b); }
  Value* times(Value* a, Value* b) { return builder_.CreateFMul(a, b); }
  Value* abs(Value* x) { return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x); }
  Value* sqrt(Value* x) { return builder_.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x); }
  Value* isBelow(Value* x, double limit) { return builder_.CreateFCmpOLT(x, real(limit)); }
  Value* withSignOf(Value* x, Value* size) {
    return fromBits(builder_.CreateOr(bitsOf(size), builder_.CreateXor(bitsOf(x), bitsOf(abs(x)))));
  }
  Value* odd(Coefficients coefficients, Value* x) { return times(x, polynomial(coefficients, times(x, x))); }
  Value* real(double value) const { return llvm::ConstantFP::get(floats_, value); }
  Value* bitsOf(Value* value) { return builder_.CreateBitCast(value, words_); }
  Value* fromBits(Value* bits) { return builder_.CreateBitCast(bits, floats_); }
  Value* multiplyAdd(Value* a, Value* b, Value* c) {
    return builder_.CreateFAdd(builder_.CreateFMul(a, b), c);
  }

  // Keeps NaN, and is one instruction on x86.
  Value* atMost(Value* value, double limit) {
    return builder_.CreateSelect(builder_.CreateFCmpOLT(real(limit), value), real(limit), value);
  }

  Value* polynomial(Coefficients coefficients, Value* x) {
    Value* sum = real(coefficients[0]);
    for (double coefficient : coefficients.subspan(1)) {
      sum = multiplyAdd(sum, x, real(coefficient));
    }
    return sum;
  }

  llvm::IRBuilder<>& builder_;
  llvm::Type* floats_;
  llvm::Type* words_;
};

}  // namespace

Value* emitElementary(llvm::IRBuilder<>& builder, Op op, Value* x, Value* y,
                      const std::function<Value*()>& ofAnyOperand) {
  Elementary functions(builder, x->getType());
  // clang-format off
  switch (op) {
    case Op::Exp: return functions.exp(x);
    case Op::Log: return functions.log(x);
    case Op::Log1p: return functions.logOfOnePlus(x);
    case Op::Tanh: return functions.saturating(x, kTanhAbove, kTanhBelow, kTanhIsOne);
    case Op::Erf: return functions.saturating(x, kErfAbove, kErfBelow, kErfIsOne);
    case Op::Expm1: return functions.expLessOne(x);
    case Op::Sinh: return functions.hyperbolic(x, true);
    case Op::Cosh: return functions.hyperbolic(x, false);
    case Op::Asinh: return functions.areaSine(x);
    case Op::Acosh: return functions.areaCosine(x);
    case Op::Atanh: return functions.areaTangent(x);
    case Op::Asin: return functions.arcSine(x);
    case Op::Acos: return functions.arcCosine(x);
    case Op::Atan: return functions.arcTangent(x);
    case Op::Pow: return functions.power(x, y);
    case Op::Sin: return functions.unlessHuge(x, functions.sine(x), ofAnyOperand);
    case Op::Cos: return functions.unlessHuge(x, functions.sine(x, 0.5), ofAnyOperand);
    case Op::Tan: return functions.unlessHuge(x, builder.CreateFDiv(functions.sine(x), functions.sine(x, 0.5)), ofAnyOperand);
    // y - y is NaN if the divisor is infinite, which needs the long way too.
    case Op::Rem: return functions.unlessHuge(builder.CreateFAdd(builder.CreateFDiv(x, y), builder.CreateFSub(y, y)), functions.remainder(x, y), ofAnyOperand);
    default: throw InternalError("'{}' is no elementary function", spellingOf(op));
  }
  // clang-format on
}

}  // namespace hone
