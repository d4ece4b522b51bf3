#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "measure/measurer.h"
#include "support/progress.h"

namespace hone {

// Notices when other programs take the cores from this one's threads.
class DisturbanceMeter {
 public:
  DisturbanceMeter();
  bool wasDisturbed() const;  // Since it was made.

 private:
  std::map<std::string, double> waitedSeconds_;  // By thread.
  Stopwatch clock_;
};

// Takes one sample of a subject: the seconds of one run.
using Sampler = std::function<double()>;

// Samples the subjects in turn, for as long as `effort` says, and returns each one's lower quartile. Noise
// only ever adds time, so that is steadier than the median, and less a matter of luck than the minimum.
std::vector<double> timeInterleaved(std::span<const Sampler> subjects, const TimingEffort& effort);

// `runs` or, with 0, enough to outlast the clock's noise.
int runsInSample(double roughSeconds, int runs);

// Samples `run`, which takes roughly `roughSeconds`. Short runs are warmed up now. A sample is the mean of
// runsInSample.
Sampler makeSampler(std::function<void()> run, double roughSeconds, int runs = 0);

// The same, with `memory` out of every cache before each run.
Sampler makeColdSampler(std::function<void()> run, std::vector<std::span<std::byte>> memory, int runs);

}  // namespace hone
