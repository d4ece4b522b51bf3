#include "app/cli/field_flags.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cctype>

#include "support/error.h"

namespace hone::cli {
namespace {

using Kind = FieldMember::Kind;

std::string uncapitalised(std::string text) {
  text[0] = static_cast<char>(std::tolower(text[0]));
  return text;
}

std::string helpOf(const Field& field) {
  if (field.member.kind == Kind::Switch) {
    return field.value().get<bool>() ? "Do not " + uncapitalised(field.help) : field.help;
  }
  std::string byDefault = field.text();
  if (field.unset != nullptr && (byDefault.empty() || byDefault == "0")) {
    byDefault = uncapitalised(field.unset);
  }
  return field.help + std::string(field.member.isList() ? "; may be repeated" : "") +
         (byDefault.empty() ? "" : " (default: " + byDefault + ")");
}

std::string valueNameOf(const Field& field) {
  std::string name(field.valueName);
  for (const Field::Choice& choice : field.choices) {
    name += (name.empty() ? "" : "|") + choice.name;
  }
  return name;
}

CLI::Option* addUngroupedFlag(CLI::App& command, const Field& field) {
  const std::string flag(field.flag);
  if (field.member.kind == Kind::Switch) {
    return command.add_flag_callback(
        flag, [field, opposite = !field.value().get<bool>()] { field.setValue(opposite); }, helpOf(field));
  }
  if (field.member.isList()) {
    const auto setItems = [field](const std::vector<std::string>& items) { field.setValue(items); };
    return command.add_option_function<std::vector<std::string>>(flag, setItems, helpOf(field))
        ->type_name(valueNameOf(field))
        ->allow_extra_args(false);
  }
  const auto setText = [field](const std::string& text) {
    try {
      field.setValue(field.valueOf(text));
    } catch (const UserError& error) {
      throw UserError("{}: {}", field.flag, error.what());
    }
  };
  CLI::Option* option =
      command.add_option_function<std::string>(flag, setText, helpOf(field))->type_name(valueNameOf(field));
  return field.unit == Field::Unit::Bytes
             ? option->transform(CLI::AsSizeValue(true).description("as in 60MB"))
             : option;
}

}  // namespace

CLI::Option* addFlag(CLI::App& command, const Field& field) {
  CLI::Option* option = addUngroupedFlag(command, field);
  return field.group.empty() ? option : option->group(std::string(field.group));
}

std::vector<CLI::Option*> addFlags(CLI::App& command, const Fields& fields) {
  std::vector<CLI::Option*> options;
  for (const Field& field : fields) {
    if (!field.flag.empty()) {
      options.push_back(addFlag(command, field));
    }
  }
  return options;
}

bool isGiven(const CLI::App& command, std::string_view flag) {
  const CLI::Option* option = flag.empty() ? nullptr : command.get_option_no_throw(std::string(flag));
  return option != nullptr && option->count() > 0;
}

void takeGivenFlags(const CLI::App& command, const Fields& given, const Fields& into) {
  for (size_t i = 0; i < given.size(); ++i) {
    if (isGiven(command, given[i].flag)) {
      into[i].member.set(given[i].member.get());
    }
  }
}

}  // namespace hone::cli
