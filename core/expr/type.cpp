#include "expr/type.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace hone {
namespace {

struct TypeFacts {
  DType type;
  std::string_view name;
  int bytes;
};

constexpr auto kTypes = std::to_array<TypeFacts>({
    {DType::Float32, "f32", 4},
    {DType::Int64, "i64", 8},
    {DType::Bool, "bool", 1},
    {DType::Float64, "f64", 8},
    {DType::Float16, "f16", 2},
    {DType::Int32, "i32", 4},
    {DType::Int16, "i16", 2},
    {DType::Int8, "i8", 1},
    {DType::UInt64, "u64", 8},
    {DType::UInt32, "u32", 4},
    {DType::UInt16, "u16", 2},
    {DType::UInt8, "u8", 1},
});

const TypeFacts& factsOf(DType type) { return *std::ranges::find(kTypes, type, &TypeFacts::type); }

DType typeOfSize(bool (*isOfKind)(DType), int bytes) {
  const auto* found = std::ranges::find_if(
      kTypes, [&](const TypeFacts& facts) { return facts.bytes == bytes && isOfKind(facts.type); });
  if (found == kTypes.end()) {
    throw InternalError("no type of that kind has {} bits", 8 * bytes);
  }
  return found->type;
}

}  // namespace

int byteSize(DType type) { return factsOf(type).bytes; }

std::string_view nameOf(DType type) { return factsOf(type).name; }

DType unsignedOfSize(int bytes) { return typeOfSize(isUnsigned, bytes); }

DType floatOfSize(int bytes) { return typeOfSize(isFloat, bytes); }

std::optional<DType> dtypeNamed(std::string_view name) {
  const auto* found = std::ranges::find(kTypes, name, &TypeFacts::name);
  return found == kTypes.end() ? std::nullopt : std::optional(found->type);
}

std::optional<DType> dtypeFromOnnx(int code) {
  const auto* found =
      std::ranges::find(kTypes, code, [](const TypeFacts& facts) { return static_cast<int>(facts.type); });
  return found == kTypes.end() ? std::nullopt : std::optional(found->type);
}

}  // namespace hone
