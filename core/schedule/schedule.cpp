#include "schedule/schedule.h"

#include <iterator>
#include <sstream>

#include "support/error.h"
#include "support/text.h"

namespace hone {
namespace {

constexpr int kFormatVersion = 1;
constexpr size_t kMaxSteps = 10000;

}  // namespace

std::string toText(const Step& step) {
  std::string text = step.verb;
  for (const std::string& operand : step.operands) {
    text += " " + operand;
  }
  return text;
}

std::string toText(const Schedule& schedule) {
  std::string text = fmt::format("schedule {}\n", kFormatVersion);
  for (const Step& step : schedule.steps) {
    text += toText(step) + "\n";
  }
  return text;
}

Schedule parseSchedule(std::string_view text) {
  Schedule schedule;
  readLines(text, "schedule", kFormatVersion, [&](std::string_view line) {
    if (schedule.steps.size() == kMaxSteps) {
      throw UserError("a schedule may have at most {} steps", kMaxSteps);
    }
    std::istringstream words{std::string(line)};
    Step& step = schedule.steps.emplace_back();
    words >> step.verb;
    step.operands.assign(std::istream_iterator<std::string>(words), {});
  });
  return schedule;
}

}  // namespace hone
