#include "driver/tune/timing_watch.h"

#include <cmath>

#include "codegen/targets.h"
#include "measure/timing.h"

namespace hone {
namespace {

constexpr double kWeightOfLatest = 0.1;
constexpr double kBusyShare = 0.3;

class Notice {
 public:
  explicit Notice(const std::function<void(bool)>& onTiming) : onTiming_(onTiming) { announce(true); }
  ~Notice() { announce(false); }
  Notice(const Notice&) = delete;
  Notice& operator=(const Notice&) = delete;

 private:
  void announce(bool isTiming) const {
    if (onTiming_) {
      onTiming_(isTiming);
    }
  }

  const std::function<void(bool)>& onTiming_;
};

}  // namespace

TimingWatch::TimingWatch(int threads, std::function<void(bool)> onTiming)
    : onTiming_(std::move(onTiming)), hasEnoughCores_(threads <= usableCores()) {}

void TimingWatch::run(const std::function<bool()>& time) {
  const Notice notice(onTiming_);
  const bool wasDisturbed = time() && hasEnoughCores_;
  ++timings_;
  recentShare_ = std::lerp(recentShare_, wasDisturbed ? 1.0 : 0.0, kWeightOfLatest);
  if (wasDisturbed) {
    ++disturbed_;
    time();
  }
}

void TimingWatch::runHere(const std::function<void()>& time) {
  run([&] {
    const DisturbanceMeter meter;
    time();
    return meter.wasDisturbed();
  });
}

bool TimingWatch::isBusyNow() const { return recentShare_ > kBusyShare; }

Measurement WatchedMeasurer::time(const Kernel& kernel, std::span<const Schedule> schedules,
                                  const TimingEffort& effort, double passSeconds) {
  Measurement result;
  watch_.run([&] {
    result = inner_.time(kernel, schedules, effort, passSeconds);
    return result.wasDisturbed;
  });
  return result;
}

}  // namespace hone
