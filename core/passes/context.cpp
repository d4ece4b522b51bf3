#include "passes/context.h"

#include <algorithm>

#include "support/error.h"

namespace hone {

const std::string& GraphChoice::answerUnder(const ChoiceOverrides& overrides) const {
  const auto given = overrides.find(site.name);
  return given != overrides.end() && std::ranges::count(alternatives, given->second) != 0 ? given->second
                                                                                          : byDefault;
}

std::string PassContext::choose(Site site, std::vector<std::string> alternatives,
                                std::string_view byDefault) {
  expect(std::ranges::count(alternatives, byDefault) != 0, "a choice's default is one of its alternatives");
  GraphChoice& choice =
      choices_.emplace_back(GraphChoice{std::move(site), std::move(alternatives), std::string(byDefault)});
  return choice.answer = choice.answerUnder(overrides_);
}

bool PassContext::choosesFirst(Site site, const char* first, const char* second, bool isFirstByDefault) {
  return choose(std::move(site), {first, second}, isFirstByDefault ? first : second) == first;
}

}  // namespace hone
