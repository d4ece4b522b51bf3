#pragma once

#include <nlohmann/json.hpp>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>

namespace hone {

// Any option's value. Null is an optional member that is unset.
using FieldValue = nlohmann::ordered_json;

// Reads and writes one member of a struct, whatever its type. The struct must outlive it.
struct FieldMember {
  enum class Kind : uint8_t { Switch, Whole, Real, Text, Path, Texts, Paths, Enumerator, Other };

  FieldMember() = default;

  template <typename Value>
  FieldMember(Value* member)
      : FieldMember(
            std::type_identity<Value>(), [member] { return valueOf(*member); },
            [member](const FieldValue& value) { *member = as<Value>(value); }) {}

  template <typename Value>
  FieldMember(std::optional<Value>* member)
      : FieldMember(
            std::type_identity<Value>(), [member] { return *member ? valueOf(**member) : FieldValue(); },
            [member](const FieldValue& value) {
              *member = value.is_null() ? std::nullopt : std::optional(as<Value>(value));
            }) {
    isOptional = true;
  }

  // For a type with a JSON form of its own.
  FieldMember(std::function<FieldValue()> read, std::function<void(const FieldValue&)> write)
      : get(std::move(read)), set(std::move(write)) {}

  bool isList() const { return kind == Kind::Texts || kind == Kind::Paths; }

  Kind kind = Kind::Other;
  bool isOptional = false;
  uint64_t largestWhole = 0;  // That its type holds.
  std::function<FieldValue()> get;
  std::function<void(const FieldValue&)> set;

 private:
  template <typename Value>
  FieldMember(std::type_identity<Value> /*type*/, std::function<FieldValue()> read,
              std::function<void(const FieldValue&)> write)
      : FieldMember(std::move(read), std::move(write)) {
    if constexpr (std::same_as<Value, bool>) {
      kind = Kind::Switch;
    } else if constexpr (std::integral<Value>) {
      kind = Kind::Whole;
      largestWhole = std::numeric_limits<Value>::max();
    } else if constexpr (std::floating_point<Value>) {
      kind = Kind::Real;
    } else if constexpr (std::is_enum_v<Value>) {
      kind = Kind::Enumerator;
    } else if constexpr (std::same_as<Value, std::string>) {
      kind = Kind::Text;
    } else if constexpr (std::same_as<Value, std::filesystem::path>) {
      kind = Kind::Path;
    } else if constexpr (std::same_as<typename Value::value_type, std::string>) {
      kind = Kind::Texts;
    } else if constexpr (std::same_as<typename Value::value_type, std::filesystem::path>) {
      kind = Kind::Paths;
    }
  }

  template <typename Value>
  static FieldValue valueOf(const Value& member) {
    if constexpr (std::same_as<Value, std::filesystem::path>) {
      return member.string();
    } else {
      return FieldValue(member);
    }
  }

  template <typename Value>
  static Value as(const FieldValue& value) {
    return value.get<std::conditional_t<std::same_as<Value, std::filesystem::path>, std::string, Value>>();
  }
};

}  // namespace hone
