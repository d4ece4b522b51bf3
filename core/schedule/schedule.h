#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schedule/step.h"

namespace hone {

// How a kernel is computed: steps that replay in order. The empty schedule is plain serial loops.
struct Schedule {
  std::vector<Step> steps;

  bool operator==(const Schedule& other) const = default;
};

bool isForGpu(const Schedule& schedule);

std::string toText(const Schedule& schedule);   // Starts with the format's version: "schedule 1".
Schedule parseSchedule(std::string_view text);  // Throws LineError (support/text.h).

}  // namespace hone
