#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "measure/measurer.h"

namespace hone {

// The tuner sends the worker one line of JSON, a Request, and gets one back, a Measurement. A request stands
// alone, so a restarted worker needs no history.
enum class Action : uint8_t { Connect, BuildAhead, Build, Check, Time };

struct Request {
  Action action = Action::Build;
  MeasureSetup setup;
  std::string kernel;
  std::vector<std::string> schedules;  // One for Build and Check.
  TimingEffort effort;
};

// Without the line's end.
std::string encode(const Request& request);
std::string encode(const Measurement& measurement);

// Both throw InternalError on a malformed line or another version of the protocol.
Request decodeRequest(std::string_view line);
Measurement decodeMeasurement(std::string_view line);

}  // namespace hone
