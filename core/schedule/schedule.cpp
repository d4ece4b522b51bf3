#include "schedule/schedule.h"

#include <algorithm>

#include "schedule/steps/bind.h"
#include "support/error.h"
#include "support/text.h"

namespace hone {
namespace {

constexpr int kFormatVersion = 1;
constexpr size_t kMaxSteps = 10000;

// Space separates words, except inside a template's list of choices.
std::vector<std::string> wordsOf(std::string_view line) {
  constexpr std::string_view kSpace = " \t\r";
  std::vector<std::string> words;
  for (size_t end = 0, begin = 0; (begin = line.find_first_not_of(kSpace, end)) != std::string_view::npos;) {
    for (end = begin; end < line.size() && kSpace.find(line[end]) == std::string_view::npos; ++end) {
      if (line[end] == '[' && (end = line.find(']', end)) == std::string_view::npos) {
        throw UserError("a list of choices has no closing ']'");
      }
    }
    words.emplace_back(line.substr(begin, end - begin));
  }
  return words;
}

}  // namespace

bool isForGpu(const Schedule& schedule) { return std::ranges::any_of(schedule.steps, &Step::is<BindStep>); }

std::string toText(const Schedule& schedule) {
  std::string text = fmt::format("schedule {}\n", kFormatVersion);
  for (const Step& step : schedule.steps) {
    text += toText(step) + "\n";
  }
  return text;
}

Schedule parseSchedule(std::string_view text) {
  Schedule schedule;
  readLines(text, "schedule", kFormatVersion, [&](std::string_view line, int number) {
    if (schedule.steps.size() == kMaxSteps) {
      throw UserError("a schedule may have at most {} steps", kMaxSteps);
    }
    const std::vector<std::string> words = wordsOf(line);
    schedule.steps.emplace_back(words[0], Words(words.begin() + 1, words.end()), number);
  });
  return schedule;
}

}  // namespace hone
