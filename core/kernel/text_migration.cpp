#include "kernel/text_migration.h"

#include <fmt/format.h>

#include <algorithm>

namespace hone {

std::vector<std::string> KernelTextMigration::linesFor(std::string_view line) {
  const auto endOfDigits = [&](size_t from) {
    return std::min(line.find_first_not_of("0123456789", from), line.size());
  };
  std::vector<std::string> lines;
  std::string migrated;
  size_t done = 0;
  for (size_t start = line.find('$'); start != std::string_view::npos; start = line.find('$', start + 1)) {
    const size_t at = endOfDigits(start + 1);
    if (!line.substr(at).starts_with('@')) {
      continue;
    }
    const size_t end = endOfDigits(at + 1);
    const auto [entry, isNew] = names_.try_emplace(std::string(line.substr(start, end - start)));
    if (isNew) {
      entry->second = freeNameLike(std::string(line.substr(start, at - start)));
      lines.push_back(fmt::format("estimate {}: {}", entry->second, line.substr(at + 1, end - at - 1)));
    }
    migrated += fmt::format("{}{}", line.substr(done, start - done), entry->second);
    done = end;
  }
  lines.push_back(migrated += line.substr(done));
  return lines;
}

// "$0@8" and "$0@16" were two symbols.
std::string KernelTextMigration::freeNameLike(const std::string& name) const {
  std::string free = name;
  for (int number = 0; std::ranges::any_of(names_, [&](const auto& each) { return each.second == free; });) {
    free = fmt::format("${}", number++);
  }
  return free;
}

}  // namespace hone
