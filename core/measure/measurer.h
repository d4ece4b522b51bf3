#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/kernel.h"
#include "measure/measure_options.h"
#include "schedule/schedule.h"
#include "target/target.h"

namespace hone {

// What holds for every measurement of a run.
struct MeasureSetup {
  Target target;
  int threads = 1;
  int64_t modelWeightBytes = 0;  // Decides how cold a kernel finds its weights.
  CacheState cache = CacheState::Model;
  int runsPerSample = 0;  // 0 is enough of them to outlast the clock's noise.
  std::string runner;     // The command that starts it; empty to measure on this machine.
  std::string runnerCpu;  // As Device has it. A cluster may give another node each time.
};

// How long to time for. A pass runs each schedule once, or in a batch if it is very short.
struct TimingEffort {
  int minPasses = 1;
  int maxPasses = 1;
  double seconds = 0;   // No pass beyond the minimum starts after this.
  bool giveUp = false;  // Stop, even before the minimum, once the first schedule is clearly not the fastest.
};

// The kinds of failure, as they are stored.
inline constexpr std::string_view kCrashFailure = "crash";
inline constexpr std::string_view kTimeoutFailure = "timeout";
inline constexpr std::string_view kWrongFailure = "wrong";
inline constexpr std::string_view kErrorFailure = "error";
// The runner is at fault, and not the schedule. It is never stored.
inline constexpr std::string_view kLostFailure = "lost";

struct Measurement {
  std::string failure;  // Empty, or one of the kinds.
  std::string detail;
  std::vector<double> seconds;  // Of one run of each schedule.
  bool wasDisturbed = false;    // Another program ran on its cores meanwhile.

  bool failed() const { return !failure.empty(); }
};

// Builds, checks and times schedules. A kernel with symbols is built for any size, and run at their
// estimates. Each call may throw Cancelled.
class Measurer {
 public:
  virtual ~Measurer() = default;

  // A hint that these will be built next, so that they may be built side by side now.
  virtual void buildAhead(const Kernel& /*kernel*/, std::span<const Schedule> /*schedules*/) {}
  // Does jobs side by side, each on one machine's measurer, if there are several. A job returns its last
  // measurement, and is done again if that machine was lost. Any may be left undone.
  using Job = std::function<Measurement(size_t number, Measurer& machine)>;
  virtual void shareOut(size_t /*count*/, const Job& /*job*/) {}

  virtual Measurement build(const Kernel& kernel, const Schedule& schedule) = 0;

  // Runs a built schedule once, which gives a rough time, and checks its output. A run far longer than
  // `expectedSeconds` counts as a hang.
  virtual Measurement check(const Kernel& kernel, const Schedule& schedule,
                            std::optional<double> expectedSeconds) = 0;

  // Times checked schedules in turn, so that noise falls on all alike. `passSeconds` is roughly their sum.
  virtual Measurement time(const Kernel& kernel, std::span<const Schedule> schedules,
                           const TimingEffort& effort, double passSeconds) = 0;
};

}  // namespace hone
