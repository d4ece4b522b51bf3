#include "driver/options/field.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

#include "support/error.h"

namespace hone {
namespace {

using Kind = FieldMember::Kind;

std::string textOf(const FieldValue& value) {
  if (value.is_string()) {
    return value.get<std::string>();
  }
  if (value.is_number_float()) {
    return fmt::to_string(value.get<double>());
  }
  return value.is_null() ? "" : value.dump();
}

template <typename Number>
FieldValue numberOrText(const std::string& text) {
  Number number{};
  const char* last = text.data() + text.size();
  // Some programs pad the counts that they print.
  const auto [end, error] =
      std::from_chars(text.data() + std::min(text.find_first_not_of(" +"), text.size()), last, number);
  return error == std::errc() && end == last ? FieldValue(number) : FieldValue(text);
}

void checkWhole(const Field& field, const FieldValue& value) {
  const auto least = static_cast<uint64_t>(std::max(field.range.least, 0.0));
  const uint64_t most =
      std::isinf(field.range.most) ? field.member.largestWhole : static_cast<uint64_t>(field.range.most);
  const bool isWhole = value.is_number_unsigned() || (value.is_number_integer() && value.get<int64_t>() >= 0);
  if (!isWhole || value.get<uint64_t>() < least || value.get<uint64_t>() > most) {
    throw UserError("it must be a whole number from {} to {}, not '{}'", least, most, textOf(value));
  }
}

void checkReal(const Field::Range& range, const FieldValue& value) {
  const double number = value.is_number() ? value.get<double>() : NAN;
  if ((range.excludesLeast ? number > range.least : number >= range.least) && number <= range.most) {
    return;
  }
  std::vector<std::string> bounds;
  if (std::isfinite(range.least)) {
    bounds.push_back(fmt::format(" {} {}", range.excludesLeast ? "above" : "of at least", range.least));
  }
  if (std::isfinite(range.most)) {
    bounds.push_back(range.most == std::numeric_limits<double>::max()
                         ? " finite"
                         : fmt::format(" at most {}", range.most));
  }
  throw UserError("it must be a number{}, not '{}'", fmt::join(bounds, " and"), textOf(value));
}

size_t positionOfChoice(const Field& field, const FieldValue& value) {
  const auto found = std::ranges::find(field.choices, textOf(value), &Field::Choice::name);
  if (found == field.choices.end()) {
    std::vector<std::string_view> names;
    for (const Field::Choice& choice : field.choices) {
      names.push_back(choice.name);
    }
    throw UserError("there is no choice '{}'; the choices are {}", textOf(value), fmt::join(names, ", "));
  }
  return found - field.choices.begin();
}

// As the member holds it.
FieldValue checked(const Field& field, const FieldValue& value) {
  if (value.is_null() && field.member.isOptional) {
    return value;
  }
  const size_t choice = field.choices.empty() ? 0 : positionOfChoice(field, value);
  if (field.member.kind == Kind::Whole) {
    checkWhole(field, value);
  } else if (field.member.kind == Kind::Real) {
    checkReal(field.range, value);
  }
  return field.member.kind == Kind::Enumerator ? FieldValue(choice) : value;
}

}  // namespace

FieldValue Field::value() const {
  FieldValue held = member.get();
  if (member.kind == Kind::Enumerator && !held.is_null()) {
    return choices.at(held.get<size_t>()).name;
  }
  return held;
}

std::string Field::text() const {
  return member.isList() ? fmt::to_string(fmt::join(value().get<std::vector<std::string>>(), ","))
                         : textOf(value());
}

void Field::setValue(const FieldValue& value) const { member.set(checked(*this, value)); }

FieldValue Field::valueOf(const std::string& text) const {
  switch (member.kind) {
    case Kind::Whole:
      return numberOrText<uint64_t>(text);
    case Kind::Real:
      return numberOrText<double>(text);
    case Kind::Texts:
    case Kind::Paths:
      return FieldValue::array({text});
    default:
      return text;
  }
}

Fields joined(std::initializer_list<Fields> tables) {
  Fields all;
  for (const Fields& table : tables) {
    all.insert(all.end(), table.begin(), table.end());
  }
  return all;
}

Fields inGroup(std::string_view group, Fields fields) {
  for (Field& field : fields) {
    field.group = group;
  }
  return fields;
}

Field fieldNamed(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  expect(found != fields.end(), fmt::format("the table has a field '{}'", name));
  return *found;
}

void checkFields(const Fields& fields) {
  for (const Field& field : fields) {
    try {
      checked(field, field.value());
    } catch (const UserError& error) {
      throw UserError("{}: {}", field.flag, error.what());
    }
  }
}

Fields differingFields(const Fields& fields, const Fields& others) {
  Fields differing;
  for (size_t i = 0; i < fields.size(); ++i) {
    Field field = fields[i];
    field.nested = differingFields(field.nested, others[i].nested);
    if (field.member.get ? field.value() != others[i].value() : !field.nested.empty()) {
      differing.push_back(std::move(field));
    }
  }
  return differing;
}

}  // namespace hone
