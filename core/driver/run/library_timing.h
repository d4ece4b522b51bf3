#pragma once

#include <span>
#include <vector>

#include "driver/run/library.h"
#include "support/progress.h"

namespace hone {

struct TimeStatistics {
  double mean = 0;
  double median = 0;
  double max = 0;
  double min = 0;
  double deviation = 0;
  int runs = 0;
};

TimeStatistics statisticsOf(std::vector<double> seconds);  // Of one or more.

double timeOnce(Library& library, std::span<const Tensor> inputs);  // In seconds.
// Pages in the weights, and returns the rough seconds of one run.
double warmUp(Library& library, std::span<const Tensor> inputs);

// Call it before turning to another library. While the last one's threads still spin, the next one's would be
// woken onto a core that is in use, and stay there for milliseconds.
void letThreadsFallAsleep();

// Times `runs` runs of each library; with 0, as many as fit in about a second each, and at least five. The
// libraries take turns, so that a change in the machine's speed reaches them all.
std::vector<TimeStatistics> timeLibraries(std::span<Library* const> libraries, std::span<const Tensor> inputs,
                                          int runs = 0, const Progress& progress = {});

}  // namespace hone
