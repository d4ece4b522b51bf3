#pragma once

#include <string_view>
#include <vector>

#include "app/cli/commands.h"
#include "driver/options/field.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class Option;
}

// Flags that are made from a table of fields.
namespace hone::cli {

// The flag writes to the field's member, whose value now is shown as the default. A wrong value is a
// UserError.
CLI::Option* addFlag(CLI::App& command, const Field& field);
std::vector<CLI::Option*> addFlags(CLI::App& command, const Fields& fields);  // For those that have one.

bool isGiven(const CLI::App& command, std::string_view flag);

// Copies what the command line gave, from the object that its flags wrote to, into another of its type.
void takeGivenFlags(const CLI::App& command, const Fields& given, const Fields& into);

}  // namespace hone::cli
