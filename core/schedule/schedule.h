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
  int line = 0;  // In the text that it was read from; 0 if there was none.

  bool operator==(const Step& other) const { return verb == other.verb && operands == other.operands; }
};

// How a kernel is computed: steps that replay in order. The empty schedule is plain serial loops.
struct Schedule {
  std::vector<Step> steps;

  bool operator==(const Schedule& other) const = default;
};

bool isForGpu(const Schedule& schedule);

std::string toText(const Step& step);
std::string toText(const Schedule& schedule);   // Starts with the format's version: "schedule 1".
Schedule parseSchedule(std::string_view text);  // Throws LineError (support/text.h).

// Throws a LineError that quotes the step, or a plain UserError if the step has no line.
[[noreturn]] void refuse(const Step& step, std::string_view reason);

}  // namespace hone
