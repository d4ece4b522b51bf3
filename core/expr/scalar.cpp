#include "expr/scalar.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {
namespace {

// Calls `function` with a value of the C++ type that stores `type`.
template <typename Function>
auto withStorage(DType type, Function function) {
  // clang-format off
  switch (type) {
    case DType::Float32: return function(float{});
    case DType::Float64: return function(double{});
    case DType::Int8: return function(int8_t{});
    case DType::Int16: return function(int16_t{});
    case DType::Int32: return function(int32_t{});
    case DType::UInt16: return function(uint16_t{});
    case DType::UInt32: return function(uint32_t{});
    case DType::UInt8: case DType::Bool: return function(uint8_t{});
    case DType::Int64: break;
  }
  // clang-format on
  return function(int64_t{});
}

template <typename T>
Scalar scalarOf(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return {.real = value};
  } else {
    return {.integer = value};
  }
}

template <typename T>
T valueOf(Scalar scalar) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(scalar.real);
  } else {
    return static_cast<T>(scalar.integer);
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
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Not: return a ^ 1;
    case Op::Neg: return negated;
    case Op::Abs: return a < 0 ? negated : a;
    default: throw InternalError("'{}' is not defined on integers", spellingOf(op));
  }
  // clang-format on
}

template <typename T>
bool compare(Op op, T a, T b) {
  return (op != Op::Lt && a == b) || (op != Op::Eq && a < b);
}

}  // namespace

Scalar applyOp(Op op, DType type, Scalar a, Scalar b) {
  if (isComparison(op)) {
    return truth(isFloat(type) ? compare(op, a.real, b.real) : compare(op, a.integer, b.integer));
  }
  return narrow(isFloat(type) ? scalarOf(applyReal(op, a.real, b.real))
                              : scalarOf(applyInteger(op, a.integer, b.integer)),
                type);
}

Scalar convert(Scalar value, DType from, DType to) {
  if (isFloat(from) == isFloat(to)) {
    return narrow(value, to);
  }
  if (isFloat(to)) {
    return withStorage(to, [&]<typename T>(T) { return scalarOf(static_cast<T>(value.integer)); });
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
  if (value.real >= static_cast<double>(highestOf(to).integer)) {
    return highestOf(to);
  }
  return {.integer = static_cast<int64_t>(value.real)};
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
