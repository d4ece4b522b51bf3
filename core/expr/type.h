#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace hone {

// The type of one element. The pairs that exist are the rows of the table in type.cpp.
struct DType {
  // A BrainFloat is the upper part of a float32.
  enum class Kind : uint8_t { Bool, Signed, Unsigned, Float, BrainFloat };

  constexpr DType() = default;
  constexpr DType(Kind ofKind, int ofBits) : kind(ofKind), bits(static_cast<uint8_t>(ofBits)) {}
  constexpr auto operator<=>(const DType&) const = default;

  // NOLINTBEGIN(readability-identifier-naming): they are used as enumerators are.
  static const DType Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float16, BFloat16,
      Float32, Float64;
  // NOLINTEND(readability-identifier-naming)

  Kind kind = Kind::Float;
  uint8_t bits = 32;
};

inline constexpr DType DType::Bool{Kind::Bool, 1};
inline constexpr DType DType::Int8{Kind::Signed, 8};
inline constexpr DType DType::Int16{Kind::Signed, 16};
inline constexpr DType DType::Int32{Kind::Signed, 32};
inline constexpr DType DType::Int64{Kind::Signed, 64};
inline constexpr DType DType::UInt8{Kind::Unsigned, 8};
inline constexpr DType DType::UInt16{Kind::Unsigned, 16};
inline constexpr DType DType::UInt32{Kind::Unsigned, 32};
inline constexpr DType DType::UInt64{Kind::Unsigned, 64};
inline constexpr DType DType::Float16{Kind::Float, 16};
inline constexpr DType DType::BFloat16{Kind::BrainFloat, 16};
inline constexpr DType DType::Float32{Kind::Float, 32};
inline constexpr DType DType::Float64{Kind::Float, 64};

constexpr bool isFloat(DType type) { return type.kind == DType::Kind::Float || type == DType::BFloat16; }
constexpr bool isHalfFloat(DType type) { return isFloat(type) && type.bits == 16; }  // Float16 or bfloat16.
constexpr bool isSigned(DType type) { return type.kind == DType::Kind::Signed; }
constexpr bool isUnsigned(DType type) { return type.kind == DType::Kind::Unsigned; }
constexpr int byteSize(DType type) { return (type.bits + 7) / 8; }
constexpr DType unsignedOfSize(int bytes) { return {DType::Kind::Unsigned, 8 * bytes}; }
constexpr DType floatOfSize(int bytes) { return {DType::Kind::Float, 8 * bytes}; }

struct TypeFacts {
  DType type;
  std::string_view name;   // In the text forms: "f32", "i64", "u8", "bool".
  int onnxCode;            // ONNX's TensorProto.DataType, which the C interface uses too.
  std::string_view numpy;  // As a .npy file's header has it, without the byte order.
};

std::span<const TypeFacts> allTypes();
const TypeFacts& factsOf(DType type);
inline std::string_view nameOf(DType type) { return factsOf(type).name; }
inline int onnxCodeOf(DType type) { return factsOf(type).onnxCode; }
std::optional<DType> dtypeNamed(std::string_view name);
std::optional<DType> dtypeFromOnnx(int code);
std::optional<DType> dtypeFromNumpy(std::string_view code);

}  // namespace hone
