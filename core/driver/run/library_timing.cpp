#include "driver/run/library_timing.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <thread>

#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr double kSeconds = 1;
constexpr int kMinRuns = 5;
constexpr int kMaxRuns = 10'000;
constexpr int kTurns = 5;

}  // namespace

TimeStatistics statisticsOf(std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const size_t count = seconds.size();
  const double mean = std::accumulate(seconds.begin(), seconds.end(), 0.0) / static_cast<double>(count);
  double squares = 0;
  for (double time : seconds) {
    squares += (time - mean) * (time - mean);
  }
  return {.mean = mean,
          .median = (seconds[(count - 1) / 2] + seconds[count / 2]) / 2,
          .max = seconds.back(),
          .min = seconds.front(),
          .deviation = std::sqrt(squares / static_cast<double>(count)),
          .runs = static_cast<int>(count)};
}

double timeOnce(Library& library, std::span<const Tensor> inputs) {
  const Stopwatch stopwatch;
  library.run(inputs);
  return stopwatch.seconds();
}

double warmUp(Library& library, std::span<const Tensor> inputs) {
  library.run(inputs);
  return timeOnce(library, inputs);
}

void letThreadsFallAsleep() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

std::vector<TimeStatistics> timeLibraries(std::span<Library* const> libraries, std::span<const Tensor> inputs,
                                          int runs, const Progress& progress) {
  if (runs == 0) {
    runs = static_cast<int>(std::clamp<double>(kSeconds / warmUp(*libraries[0], inputs), kMinRuns, kMaxRuns));
  }
  const int perTurn = libraries.size() == 1 ? runs : static_cast<int>(ceilDiv(runs, kTurns));
  std::vector<std::vector<double>> samples(libraries.size());
  for (int done = 0; done < runs; done += perTurn) {
    for (size_t i = 0; i < libraries.size(); ++i) {
      letThreadsFallAsleep();
      libraries[i]->run(inputs);  // Untimed: it brings this library's weights back.
      for (int run = done; run < std::min(done + perTurn, runs); ++run) {
        progress.update("Timing", static_cast<double>(done + (libraries.size() == 1 ? run : 0)) / runs);
        samples[i].push_back(timeOnce(*libraries[i], inputs));
      }
    }
  }
  std::vector<TimeStatistics> statistics(samples.size());
  std::ranges::transform(samples, statistics.begin(), statisticsOf);
  return statistics;
}

}  // namespace hone
