#pragma once

#include <functional>

#include "measure/measurer.h"

namespace hone {

// Every timing of a run goes through this. It repeats one that another program disturbed, and counts those.
class TimingWatch {
 public:
  // `onTiming` gets true before each timing, and false after it.
  explicit TimingWatch(int threads, std::function<void(bool)> onTiming = {});

  void run(const std::function<bool()>& time);      // That returns whether it was disturbed.
  void runHere(const std::function<void()>& time);  // For one in this process.

  int timings() const { return timings_; }
  int disturbed() const { return disturbed_; }
  bool isBusyNow() const;

 private:
  std::function<void(bool)> onTiming_;
  bool hasEnoughCores_;  // If not, the threads wait for each other.
  int timings_ = 0;
  int disturbed_ = 0;
  double recentShare_ = 0;
};

class WatchedMeasurer : public Measurer {
 public:
  WatchedMeasurer(Measurer& inner, TimingWatch& watch) : inner_(inner), watch_(watch) {}

  void buildAhead(const Kernel& kernel, std::span<const Schedule> schedules) override {
    inner_.buildAhead(kernel, schedules);
  }
  void shareOut(size_t count, const Job& job) override { inner_.shareOut(count, job); }
  Measurement build(const Kernel& kernel, const Schedule& schedule) override {
    return inner_.build(kernel, schedule);
  }
  Measurement check(const Kernel& kernel, const Schedule& schedule, std::optional<double> expected) override {
    return inner_.check(kernel, schedule, expected);
  }
  Measurement time(const Kernel& kernel, std::span<const Schedule> schedules, const TimingEffort& effort,
                   double passSeconds) override;

 private:
  Measurer& inner_;
  TimingWatch& watch_;
};

}  // namespace hone
