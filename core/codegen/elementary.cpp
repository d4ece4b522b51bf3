#include "codegen/elementary.h"

#include <array>
#include <limits>
#include <numbers>
#include <span>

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

constexpr double kLn2High = 0x1.62e4p-1;  // Short enough that its product with an exponent is exact.
constexpr double kLn2Low = std::numbers::ln2 - kLn2High;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kFractionBits = 23;

class Elementary {
 public:
  Elementary(llvm::IRBuilder<>& builder, llvm::Type* floats)
      : builder_(builder), floats_(floats), words_(floats->getWithNewType(builder.getInt32Ty())) {}

  // exp(x) = 2^n exp(r). NaN fails both tests of the range, and stays.
  Value* exp(Value* x) {
    // An underflow costs a hundred cycles on many CPUs, and masked attention scores are full of them.
    Value* isZero = builder_.CreateFCmpOLT(x, real(-104));
    x = atMost(builder_.CreateSelect(isZero, real(0), x), 89);
    // Adding 1.5 * 2^23 rounds to a whole number. The low bits then hold n plus two biases.
    constexpr double kShift = 0x1.8p23 + 2 * 127;
    Value* shifted = multiplyAdd(x, real(std::numbers::log2e), real(kShift));
    Value* n = builder_.CreateFSub(shifted, real(kShift));
    Value* result = polynomial(kExp, multiplyAdd(n, real(-kLn2Low), multiplyAdd(n, real(-kLn2High), x)));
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
    return builder_.CreateSelect(builder_.CreateFCmpOLT(x, real(0)), llvm::ConstantFP::getNaN(floats_),
                                 result);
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
    Value* magnitude = builder_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
    Value* square = builder_.CreateFMul(x, x);
    Value* ratio = builder_.CreateFDiv(builder_.CreateFMul(magnitude, polynomial(above, square)),
                                       polynomial(below, square));
    Value* result =
        builder_.CreateSelect(builder_.CreateFCmpOGE(magnitude, real(limit)), real(1), atMost(ratio, 1));
    return fromBits(builder_.CreateOr(bitsOf(result), builder_.CreateXor(bitsOf(x), bitsOf(magnitude))));
  }

 private:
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

Value* emitElementary(llvm::IRBuilder<>& builder, Op op, Value* x) {
  Elementary functions(builder, x->getType());
  // clang-format off
  switch (op) {
    case Op::Exp: return functions.exp(x);
    case Op::Log: return functions.log(x);
    case Op::Log1p: return functions.logOfOnePlus(x);
    case Op::Tanh: return functions.saturating(x, kTanhAbove, kTanhBelow, kTanhIsOne);
    case Op::Erf: return functions.saturating(x, kErfAbove, kErfBelow, kErfIsOne);
    default: return nullptr;
  }
  // clang-format on
}

}  // namespace hone
