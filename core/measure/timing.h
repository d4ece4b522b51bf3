#pragma once

#include <functional>
#include <span>
#include <vector>

#include "measure/measurer.h"

namespace hone {

// Takes one sample of a subject: the seconds of one run.
using Sampler = std::function<double()>;

// Samples the subjects in turn, for as long as `effort` says, and returns each one's lower quartile. Noise
// only ever adds time, so that is steadier than the median, and less a matter of luck than the minimum.
std::vector<double> timeInterleaved(std::span<const Sampler> subjects, const TimingEffort& effort);

// Samples `run`, which takes roughly `roughSeconds`. Short runs are warmed up now, and timed in batches.
Sampler makeSampler(std::function<void()> run, double roughSeconds);

}  // namespace hone
