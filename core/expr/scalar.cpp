#include "expr/scalar.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {
namespace {

class BFloat16 {
 public:
  BFloat16() = default;
  // The nearest one, halves to even. A NaN keeps its sign and the start of its payload.
  explicit BFloat16(double value) {
    constexpr int kLowestExponent = std::numeric_limits<float>::min_exponent - 1;
    constexpr int kFractionBits = 7;
    if (std::isfinite(value) && value != 0) {
      const int lastPlace = std::max(std::ilogb(value), kLowestExponent) - kFractionBits;
      value = std::ldexp(std::nearbyint(std::ldexp(value, -lastPlace)), lastPlace);
    }
    bits_ = std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16;
  }
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits_} << 16); }

 private:
  uint16_t bits_ = 0;
};

// Calls `function` with a value of the first of the C++ types that has that many bytes, or else of the last.
template <typename First, typename... Rest, typename Function>
auto withSize(int bytes, Function function) {
  if constexpr (sizeof...(Rest) != 0) {
    if (bytes != sizeof(First)) {
      return withSize<Rest...>(bytes, function);
    }
  }
  return function(First{});
}

// Calls `function` with a value of the C++ type that stores `type`.
template <typename Function>
auto withStorage(DType type, Function function) {
  if (type == DType::BFloat16) {
    return function(BFloat16());
  }
  const int bytes = byteSize(type);
  return isFloat(type)    ? withSize<float, double, _Float16>(bytes, function)
         : isSigned(type) ? withSize<int64_t, int32_t, int16_t, int8_t>(bytes, function)
                          : withSize<uint8_t, uint16_t, uint32_t, uint64_t>(bytes, function);
}

template <typename T>
Scalar scalarOf(T value) {
  if constexpr (std::is_integral_v<T>) {
    return {.integer = static_cast<int64_t>(value)};
  } else {
    return {.real = static_cast<double>(value)};
  }
}

template <typename T>
T valueOf(Scalar scalar) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(scalar.integer);
  } else {
    return static_cast<T>(scalar.real);
  }
}

Scalar truth(bool value) { return {.integer = value ? 1 : 0}; }

// Rounds or wraps a value to what `type` holds.
Scalar narrow(Scalar value, DType type) {
  if (type == DType::Bool) {
    return truth(value.integer != 0);
  }
  return withStorage(type, [&]<typename T>(T) { return scalarOf(valueOf<T>(value)); });
}

double applyReal(Op op, double a, double b) {
  // clang-format off
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Rem: return std::fmod(a, b);
    case Op::Min: return std::isnan(b) || b < a ? b : a;
    case Op::Max: return std::isnan(b) || b > a ? b : a;
    case Op::Pow: return std::pow(a, b);
    case Op::Neg: return -a;
    case Op::Abs: return std::fabs(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Erf: return std::erf(a);
    case Op::Expm1: return std::expm1(a);
    case Op::Log1p: return std::log1p(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Asinh: return std::asinh(a);
    case Op::Acosh: return std::acosh(a);
    case Op::Atanh: return std::atanh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Round: return std::nearbyint(a);
    default: throw InternalError("'{}' is not defined on floats", spellingOf(op));
  }
  // clang-format on
}

int64_t applyInteger(Op op, int64_t a, int64_t b) {
  // Unsigned arithmetic wraps where signed would be undefined.
  const auto ua = static_cast<uint64_t>(a);
  const auto ub = static_cast<uint64_t>(b);
  const auto negated = static_cast<int64_t>(-ua);
  const bool trivialDivisor = b == 0 || b == -1;
  const int64_t trivialQuotient = b == 0 ? 0 : negated;
  // clang-format off
  switch (op) {
    case Op::Add: return static_cast<int64_t>(ua + ub);
    case Op::Sub: return static_cast<int64_t>(ua - ub);
    case Op::Mul: return static_cast<int64_t>(ua * ub);
    case Op::Div: return trivialDivisor ? trivialQuotient : a / b;
    case Op::Rem: return trivialDivisor ? 0 : a % b;
    case Op::FloorDiv: return trivialDivisor ? trivialQuotient : floorDiv(a, b);
    case Op::FloorMod: return trivialDivisor ? 0 : floorMod(a, b);
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::And: case Op::BitAnd: return a & b;
    case Op::Or: case Op::BitOr: return a | b;
    case Op::BitXor: return a ^ b;
    case Op::ShiftLeft: return ub < 64 ? static_cast<int64_t>(ua << ub) : 0;
    case Op::ShiftRight: return a >> std::min<uint64_t>(ub, 63);
    case Op::Not: return a ^ 1;
    case Op::Neg: return negated;
    case Op::Abs: return a < 0 ? negated : a;
    default: throw InternalError("'{}' is not defined on integers", spellingOf(op));
  }
  // clang-format on
}

// Narrower unsigned types fit an i64, so only u64 comes here.
uint64_t applyUnsigned(Op op, uint64_t a, uint64_t b) {
  // clang-format off
  switch (op) {
    case Op::Div: case Op::FloorDiv: return b == 0 ? 0 : a / b;
    case Op::Rem: case Op::FloorMod: return b == 0 ? 0 : a % b;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    case Op::ShiftRight: return b < 64 ? a >> b : 0;
    case Op::Abs: return a;
    default: return applyInteger(op, static_cast<int64_t>(a), static_cast<int64_t>(b));
  }
  // clang-format on
}

int64_t applyDot(Op op, int64_t a, int64_t b) {
  int64_t sum = 0;
  for (const int half : {0, 16}) {
    int64_t pair = 0;
    for (const int shift : {half, half + 8}) {
      const auto left = static_cast<uint8_t>(a >> shift);
      pair += int64_t{op == Op::DotSignedBytes ? static_cast<int8_t>(left) : left} *
              static_cast<int8_t>(b >> shift);
    }
    sum += op == Op::DotShorts ? int64_t{static_cast<int16_t>(a >> half)} * static_cast<int16_t>(b >> half)
           : op == Op::DotBytesSaturating ? std::clamp<int64_t>(pair, INT16_MIN, INT16_MAX)
                                          : pair;
  }
  return sum;
}

Scalar reinterpret(Scalar value, DType from, DType to) {
  std::array<std::byte, sizeof(double)> bytes{};
  writeScalar(bytes.data(), from, 0, value);
  return readScalar(bytes.data(), to, 0);
}

template <typename T>
bool compare(Op op, T a, T b) {
  return (op != Op::Lt && a == b) || (op != Op::Eq && a < b);
}

}  // namespace

Scalar applyOp(Op op, DType type, Scalar a, Scalar b) {
  if (op == Op::ToBits || op == Op::FromBits) {
    return reinterpret(a, type, resultTypeOf(op, type));
  }
  if (op == Op::Join) {
    return {.integer = a.integer | b.integer << type.bits};
  }
  if (op == Op::WidenBytes) {
    const auto widened = [&](int shift) {
      return int64_t{static_cast<int8_t>(a.integer >> shift)} & UINT16_MAX;
    };
    return {.integer = widened(0) | widened(8) << 16};
  }
  if (op == Op::DotBFloats) {
    const auto productAt = [&](int shift) {
      const auto half = [&](Scalar word) {
        return std::bit_cast<float>(static_cast<uint32_t>(word.integer >> shift << 16));
      };
      return half(a) * half(b);
    };
    return scalarOf(productAt(0) + productAt(16));
  }
  if (isDot(op)) {
    return narrow({.integer = applyDot(op, a.integer, b.integer)}, DType::Int32);
  }
  if (type == DType::UInt64) {
    const auto left = valueOf<uint64_t>(a);
    const auto right = valueOf<uint64_t>(b);
    return isComparison(op) ? truth(compare(op, left, right)) : scalarOf(applyUnsigned(op, left, right));
  }
  if (isComparison(op)) {
    return truth(isFloat(type) ? compare(op, a.real, b.real) : compare(op, a.integer, b.integer));
  }
  return narrow(isFloat(type) ? scalarOf(applyReal(op, a.real, b.real))
                              : scalarOf(applyInteger(op, a.integer, b.integer)),
                type);
}

DType resultTypeOf(Op op, DType type) {
  if (op == Op::ToBits || op == Op::FromBits) {
    return op == Op::ToBits ? unsignedOfSize(byteSize(type)) : floatOfSize(byteSize(type));
  }
  if (op == Op::Join || op == Op::WidenBytes) {
    return unsignedOfSize(2 * byteSize(type));
  }
  if (isDot(op)) {
    return op == Op::DotBFloats ? DType::Float32 : DType::Int32;
  }
  return isComparison(op) ? DType::Bool : type;
}

Scalar convert(Scalar value, DType from, DType to) {
  if (isFloat(from) == isFloat(to)) {
    return narrow(value, to);
  }
  if (isFloat(to)) {
    return withStorage(to, [&]<typename T>(T) {
      return scalarOf(from == DType::UInt64 ? static_cast<T>(valueOf<uint64_t>(value))
                                            : static_cast<T>(value.integer));
    });
  }
  if (to == DType::Bool) {
    return truth(value.real != 0);
  }
  if (std::isnan(value.real)) {
    return {};
  }
  if (value.real <= static_cast<double>(lowestOf(to).integer)) {
    return lowestOf(to);
  }
  if (value.real >= static_cast<double>(valueOf<uint64_t>(highestOf(to)))) {
    return highestOf(to);
  }
  return to == DType::UInt64 ? scalarOf(static_cast<uint64_t>(value.real))
                             : scalarOf(static_cast<int64_t>(value.real));
}

Scalar lowestOf(DType type) {
  if (isFloat(type)) {
    return {.real = -std::numeric_limits<double>::infinity()};
  }
  return withStorage(type, []<typename T>(T) { return scalarOf(std::numeric_limits<T>::lowest()); });
}

Scalar highestOf(DType type) {
  if (isFloat(type)) {
    return {.real = std::numeric_limits<double>::infinity()};
  }
  return narrow(withStorage(type, []<typename T>(T) { return scalarOf(std::numeric_limits<T>::max()); }),
                type);
}

Scalar readScalar(const std::byte* data, DType type, int64_t index) {
  const Scalar stored = withStorage(type, [&]<typename T>(T value) {
    std::memcpy(&value, data + index * sizeof(T), sizeof(T));
    return scalarOf(value);
  });
  return type == DType::Bool ? truth(stored.integer != 0) : stored;
}

void writeScalar(std::byte* data, DType type, int64_t index, Scalar value) {
  withStorage(type, [&]<typename T>(T) {
    const T stored = valueOf<T>(value);
    std::memcpy(data + index * sizeof(T), &stored, sizeof(T));
  });
}

}  // namespace hone
