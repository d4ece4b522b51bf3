#pragma once

#include <map>
#include <span>
#include <utility>

#include "cost/analysis/cycles.h"
#include "cost/cost_model.h"

namespace hone {

// What the whole program is thought to take, from the target's registers and caches and with no training.
double estimatedCyclesOf(const Features& program);
void scaleEstimatedCycles(Features& program, double factor);  // And each of their parts.

// A program's throughput from its estimated cycles, whose parts are weighed to fit the samples. The trees
// start from it. A guided search measures few slow programs, and trees cannot reach beyond what they saw; a
// sum can.
class FirstEstimate {
 public:
  FirstEstimate() = default;
  explicit FirstEstimate(std::span<const TrainingSample> samples);

  double throughputOf(const Features& program) const;

 private:
  using KernelKey = std::pair<float, float>;  // Features that no schedule changes.

  static KernelKey keyOf(const Features& program);
  double logSpeedOf(const Features& program) const;

  Cycles weights_;
  double trust_ = 0;                     // From 0 to 1: how far throughput follows the estimate.
  std::map<KernelKey, double> offsets_;  // What makes a kernel's best throughput 1, as a logarithm.
  double usualOffset_ = 0;
  bool isFitted_ = false;
};

}  // namespace hone
