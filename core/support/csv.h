#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

// A cell that holds text, quoted as RFC 4180 asks. Where a spreadsheet would take it for a formula, an
// apostrophe goes first.
std::string csvText(std::string_view text);
// A cell that reads back as the same number in any locale; empty if there is none, or it is not finite.
std::string csvNumber(std::optional<double> number);
// Joins finished cells, and ends the line.
std::string csvLine(const std::vector<std::string>& cells);

}  // namespace hone
