#include "expr/type.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace hone {
namespace {

// Every new expression looks its type up, so the commonest come first.
constexpr auto kTypes = std::to_array<TypeFacts>({
    {DType::Int64, "i64", 7, "i8"},
    {DType::Float32, "f32", 1, "f4"},
    {DType::Bool, "bool", 9, "b1"},
    {DType::Float64, "f64", 11, "f8"},
    {DType::Float16, "f16", 10, "f2"},
    {DType::Int32, "i32", 6, "i4"},
    {DType::Int16, "i16", 5, "i2"},
    {DType::Int8, "i8", 3, "i1"},
    {DType::UInt64, "u64", 13, "u8"},
    {DType::UInt32, "u32", 12, "u4"},
    {DType::UInt16, "u16", 4, "u2"},
    {DType::UInt8, "u8", 2, "u1"},
    {DType::BFloat16, "bf16", 16, "V2"},  // NumPy lacks it, and saves that of ml_dtypes as two plain bytes.
});

template <typename Fact>
std::optional<DType> typeWith(Fact TypeFacts::* fact, Fact value) {
  const auto* found = std::ranges::find(kTypes, value, fact);
  return found == kTypes.end() ? std::nullopt : std::optional(found->type);
}

}  // namespace

std::span<const TypeFacts> allTypes() { return kTypes; }

const TypeFacts& factsOf(DType type) {
  const auto* found = std::ranges::find(kTypes, type, &TypeFacts::type);
  if (found == kTypes.end()) {
    throw InternalError("no type of that kind has {} bits", type.bits);
  }
  return *found;
}

std::optional<DType> dtypeNamed(std::string_view name) { return typeWith(&TypeFacts::name, name); }

std::optional<DType> dtypeFromOnnx(int code) { return typeWith(&TypeFacts::onnxCode, code); }

std::optional<DType> dtypeFromNumpy(std::string_view code) { return typeWith(&TypeFacts::numpy, code); }

}  // namespace hone
