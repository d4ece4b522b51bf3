#include "measure/timing.h"

#include <algorithm>
#include <cmath>

#include "support/progress.h"

namespace hone {
namespace {

constexpr double kMinSampleSeconds = 2e-4;
constexpr double kWarmUpBelowSeconds = 1e-3;
constexpr double kClockResolution = 1e-9;

double lowerQuartile(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[(samples.size() - 1) / 4];
}

// The margin narrows as the evidence grows: 3x after one pass, 1.5x after two, 1.22x after three.
bool isFirstBeaten(const std::vector<double>& seconds, int passes) {
  return seconds.front() > std::ranges::min(seconds) * (1 + 2.0 / (passes * passes));
}

}  // namespace

std::vector<double> timeInterleaved(std::span<const Sampler> subjects, const TimingEffort& effort) {
  std::vector<std::vector<double>> samples(subjects.size());
  std::vector<double> seconds(subjects.size());
  const Stopwatch clock;
  for (int passes = 1;; ++passes) {
    for (size_t i = 0; i < subjects.size(); ++i) {
      samples[i].push_back(subjects[i]());
      seconds[i] = lowerQuartile(samples[i]);
    }
    const bool outOfTime = passes >= effort.minPasses && clock.seconds() >= effort.seconds;
    if (outOfTime || passes >= effort.maxPasses || (effort.giveUp && isFirstBeaten(seconds, passes))) {
      return seconds;
    }
  }
}

Sampler makeSampler(std::function<void()> run, double roughSeconds) {
  Sampler sampler = [run = std::move(run), latest = roughSeconds]() mutable {
    const double repeats = std::ceil(kMinSampleSeconds / std::max(latest, kClockResolution));
    const Stopwatch clock;
    for (int i = 0; i < static_cast<int>(repeats); ++i) {
      run();
    }
    latest = std::max(clock.seconds(), kClockResolution) / repeats;
    return latest;
  };
  if (roughSeconds < kWarmUpBelowSeconds) {
    sampler();
  }
  return sampler;
}

}  // namespace hone
