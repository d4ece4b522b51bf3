#pragma once

#include <functional>
#include <string_view>

namespace hone {

// Reads one of Hone's line-based formats. The first line must be "`format` `version`"; `read` gets each later
// line that has more than space and a # comment. A UserError from it gains the line's number.
void readLines(std::string_view text, std::string_view format, int version,
               const std::function<void(std::string_view line)>& read);

bool isIdentifier(std::string_view text);  // As in C.

}  // namespace hone
