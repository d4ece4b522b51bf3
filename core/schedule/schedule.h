#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hone {

// One line of a schedule, such as `split out x 28 6`. docs/schedules.md lists the verbs.
struct Step {
  std::string verb;
  std::vector<std::string> operands;

  bool operator==(const Step& other) const = default;
};

// How a kernel is computed: steps that replay in order. The empty schedule is plain serial loops.
struct Schedule {
  std::vector<Step> steps;

  bool operator==(const Schedule& other) const = default;
};

std::string toText(const Step& step);
std::string toText(const Schedule& schedule);   // Starts with the format's version: "schedule 1".
Schedule parseSchedule(std::string_view text);  // Throws UserError, naming the line.

}  // namespace hone
