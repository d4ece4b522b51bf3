#include "passes/context.h"

#include <algorithm>

#include "support/error.h"

namespace hone {

std::string PassContext::choose(Site site, std::vector<std::string> alternatives,
                                std::string_view byDefault) {
  const auto isOffered = [&](std::string_view answer) {
    return std::ranges::count(alternatives, answer) != 0;
  };
  expect(isOffered(byDefault), "a choice's default is one of its alternatives");
  const auto given = overrides_.find(site.name);
  std::string answer(given != overrides_.end() && isOffered(given->second) ? given->second : byDefault);
  choices_.push_back({std::move(site), std::move(alternatives), std::string(byDefault), answer});
  return answer;
}

bool PassContext::choosesFirst(Site site, const char* first, const char* second, bool isFirstByDefault) {
  return choose(std::move(site), {first, second}, isFirstByDefault ? first : second) == first;
}

}  // namespace hone
