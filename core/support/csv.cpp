#include "support/csv.h"

#include <fmt/format.h>

#include <cmath>

namespace hone {

std::string csvText(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  const bool isFormula = first != std::string_view::npos && text.find_first_of("=+-@") == first;
  // Some locales' spreadsheets split at semicolons or tabs.
  if (!isFormula && text.find_first_of(",;\t\"\r\n") == std::string_view::npos) {
    return std::string(text);
  }
  std::string cell = isFormula ? "\"'" : "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell + '"';
}

std::string csvNumber(std::optional<double> number) {
  return number && std::isfinite(*number) ? fmt::to_string(*number) : "";
}

std::string csvLine(const std::vector<std::string>& cells) {
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace hone
