#pragma once

#include <cmath>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "driver/options/field_member.h"

// Marks text that the window translates, where there is no Qt. tools/translate.py tells lupdate of it.
#define HONE_MARKS_TRANSLATIONS(context) \
  static constexpr const char* tr(const char* text) { return text; }

namespace hone {

// One row of a struct's table of options. `fieldsOf(options)` gives the table, bound to that object, and
// flags, projects, a run's stored settings and forms are all made from it. An option's default is its
// member's initial value.
struct Field {
  HONE_MARKS_TRANSLATIONS(Field)

  // A whole number is also never negative, and fits its member.
  struct Range {
    double least = -HUGE_VAL;
    double most = HUGE_VAL;
    bool excludesLeast = false;
  };
  static const Range kPositive;  // And finite.

  struct Choice {
    std::string name;
    const char* label = nullptr;  // Without one, forms show the name.
  };

  enum class Unit : uint8_t { None, Bytes, Decibels };

  // What a tuning run does with the option.
  enum class InRun : uint8_t {
    Fixed,       // It is stored under its flag, and a resumed run must have the same.
    Changeable,  // It is stored likewise, and may change when the run is resumed.
    Apart,       // It is stored in another form, or not at all.
  };

  std::string_view name;  // Its key in a project, and the id of its editor.
  FieldMember member;
  std::vector<Field> nested;  // In place of a member: the table of a struct that has a key of its own.

  // Empty for none. A switch's flag gives it the opposite of its default, and a list's flag may be repeated.
  std::string_view flag;
  std::string_view valueName;  // As in "--timeout SECONDS".
  // For the flag, and as its editor's tool tip. If a switch is on by default, its flag puts "Do not" before
  // it.
  const char* help = nullptr;
  const char* label = nullptr;  // Forms have a row for each field with a label.
  const char* unset = nullptr;  // What no value, an empty text or 0 stands for.

  Range range;
  std::vector<Choice> choices;           // The only values allowed. An enum's are in its own order.
  std::vector<std::string> suggestions;  // Values that a form offers, beside any that is typed.
  Unit unit = Unit::None;
  int decimals = 0;                  // That a form shows.
  const char* fileFilter = nullptr;  // For a form's file dialog.
  InRun inRun = InRun::Fixed;
  std::string_view group;  // The heading of its flag in `--help`.

  FieldValue value() const;  // An enumerator is given by its name.
  std::string text() const;  // As a flag would give it. A list's items are joined by commas.
  FieldValue valueOf(const std::string& text) const;  // The reverse, but that a list gets this one item.

  // Throws UserError, and changes nothing, if the value is not allowed. The caller names the field.
  void setValue(const FieldValue& value) const;
};

inline constexpr Field::Range Field::kPositive{0, std::numeric_limits<double>::max(), true};

using Fields = std::vector<Field>;

Fields joined(std::initializer_list<Fields> tables);
Fields inGroup(std::string_view group, Fields fields);
Field fieldNamed(const Fields& fields, std::string_view name);

// Throws UserError, naming the flag, if a member has been given a value that its field does not allow.
void checkFields(const Fields& fields);

// Those whose values differ in the two, which are one table bound to two objects.
Fields differingFields(const Fields& fields, const Fields& others);

// The fields of `options` that are not at their defaults.
template <typename Options>
Fields changedFieldsOf(Options& options) {
  Options defaults;
  return differingFields(fieldsOf(options), fieldsOf(defaults));
}

}  // namespace hone
