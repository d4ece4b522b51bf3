#include "measure/timing.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "support/bytes.h"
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

void evictFromCaches(std::span<std::byte> memory) {
  for (size_t offset = 0; offset < memory.size(); offset += kCacheLineBytes) {
#ifdef __x86_64__
    __builtin_ia32_clflush(&memory[offset]);
#else
    __asm__ volatile("dc civac, %0" : : "r"(&memory[offset]) : "memory");
#endif
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

// How long each of this process's threads has been ready to run, with no core to run on. Linux gives it in
// nanoseconds, after the time that each has run.
std::map<std::string, double> secondsWaited() {
  std::map<std::string, double> byThread;
  std::error_code absent;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", absent)) {
    double ran = 0;
    double waited = 0;
    std::ifstream(thread.path() / "schedstat") >> ran >> waited;
    byThread[thread.path()] = waited * 1e-9;
  }
  return byThread;
}

}  // namespace

DisturbanceMeter::DisturbanceMeter() : waitedSeconds_(secondsWaited()) {}

bool DisturbanceMeter::wasDisturbed() const {
  // Waking a thread takes a little even on an idle machine.
  constexpr double kLeastSeconds = 2e-3;
  constexpr double kLeastShare = 0.2;
  const double limit = std::max(kLeastSeconds, kLeastShare * clock_.seconds());
  return std::ranges::any_of(secondsWaited(), [&](const auto& thread) {
    const auto before = waitedSeconds_.find(thread.first);
    return before != waitedSeconds_.end() && thread.second - before->second > limit;
  });
}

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

int runsInSample(double roughSeconds, int runs) {
  return runs > 0 ? runs
                  : static_cast<int>(std::ceil(kMinSampleSeconds / std::max(roughSeconds, kClockResolution)));
}

Sampler makeSampler(std::function<void()> run, double roughSeconds, int runs) {
  Sampler sampler = [run = std::move(run), runs, latest = roughSeconds]() mutable {
    const int repeats = runsInSample(latest, runs);
    const Stopwatch clock;
    for (int i = 0; i < repeats; ++i) {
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

Sampler makeColdSampler(std::function<void()> run, std::vector<std::span<std::byte>> memory, int runs) {
  return [run = std::move(run), memory = std::move(memory), runs = std::max(runs, 1)] {
    double seconds = 0;
    for (int i = 0; i < runs; ++i) {
      std::ranges::for_each(memory, evictFromCaches);
      const Stopwatch clock;
      run();
      seconds += clock.seconds();
    }
    return std::max(seconds, kClockResolution) / runs;
  };
}

}  // namespace hone
