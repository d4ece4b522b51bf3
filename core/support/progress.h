#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <stop_token>
#include <string_view>

namespace hone {

class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

// A long job's line to whoever started it. The default reports nothing and never stops.
struct Progress {
  std::stop_token stop;
  std::function<void(std::string_view activity, double fraction)> onUpdate;  // Called on the job's thread.

  // Throws Cancelled once a stop has been requested.
  void update(std::string_view activity, double fraction) const {
    if (stop.stop_requested()) {
      throw Cancelled();
    }
    if (onUpdate) {
      onUpdate(activity, fraction);
    }
  }
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace hone
