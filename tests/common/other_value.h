#pragma once

#include <algorithm>

#include "driver/options/field.h"

namespace hone::testing {

// A value that the field allows, and does not have now. With it, a test covers every row of a table.
inline FieldValue otherValueFor(const Field& field) {
  using Kind = FieldMember::Kind;
  if (!field.choices.empty()) {
    const std::string& last = field.choices.back().name;
    return field.valueOf(field.text() == last ? field.choices.front().name : last);
  }
  const auto number = static_cast<int>(std::max(field.range.least, 0.0)) + 3;
  switch (field.member.kind) {
    case Kind::Switch:
      return !field.value().get<bool>();
    case Kind::Whole:
      return number;
    case Kind::Real:
      return std::min(number + 0.5, field.range.most);
    case Kind::Path:
      return "/other/" + std::string(field.name);
    case Kind::Paths:
      return field.valueOf("/other/" + std::string(field.name));
    default:
      return field.valueOf("other");
  }
}

}  // namespace hone::testing
