#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hone {

// The values are ONNX's TensorProto.DataType, which the C interface uses too.
enum class DType : uint8_t {
  Float32 = 1,
  UInt8 = 2,
  Int8 = 3,
  UInt16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  Bool = 9,
  Float16 = 10,
  Float64 = 11,
  UInt32 = 12,
  UInt64 = 13,
};

constexpr bool isFloat(DType type) {
  return type == DType::Float16 || type == DType::Float32 || type == DType::Float64;
}
constexpr bool isSigned(DType type) {
  return type == DType::Int8 || type == DType::Int16 || type == DType::Int32 || type == DType::Int64;
}
constexpr bool isUnsigned(DType type) { return !isFloat(type) && !isSigned(type) && type != DType::Bool; }
int byteSize(DType type);
std::string_view nameOf(DType type);  // "f32", "i64", "u8", "bool"
DType unsignedOfSize(int bytes);
DType floatOfSize(int bytes);
std::optional<DType> dtypeNamed(std::string_view name);
std::optional<DType> dtypeFromOnnx(int code);

}  // namespace hone
