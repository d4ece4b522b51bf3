#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cost/lstm/network.h"

namespace hone {

// Schedules of one program, with their measured speed-ups over one of them.
struct SpeedupGroup {
  struct Sample {
    const Features* program = nullptr;
    double speedup = 1;
  };

  const Features* baseline = nullptr;
  std::optional<double> baselineSeconds;
  std::vector<Sample> samples;
};

// The mean of |predicted - measured| / measured over the speed-ups, which the logs of the baseline's time and
// then of the samples' give. Where seconds are known, a little of their own error is added: it ties programs
// together, and keeps each statement's time meaningful.
struct GroupLoss {
  GroupLoss(const SpeedupGroup& group, std::span<const double> logSeconds);

  double mape = 0;
  double total = 0;
  std::vector<double> slopes;  // Of the total.
};

// AdamW, with a rate that rises to `peakRate` and falls to nothing over `epochs`.
class Trainer {
 public:
  Trainer(Network& network, std::span<const SpeedupGroup> groups, int epochs, double peakRate, uint64_t seed);

  // Returns the MAPE that it met on the way. Throws Cancelled once `shouldStop` says so.
  double runEpoch(const std::function<bool()>& shouldStop);

 private:
  std::vector<SpeedupGroup> dealParts();
  double learnFrom(std::span<const SpeedupGroup> batch);
  void step(const std::vector<float>& gradient);

  Network& network_;
  std::span<const SpeedupGroup> groups_;
  int epochs_;
  double peakRate_;
  uint64_t seed_;
  int epoch_ = 0;
  double done_ = 0;  // From 0 to 1.
  int steps_ = 0;
  std::vector<float> momentum_;
  std::vector<float> energy_;
};

// The mean over the networks.
std::vector<double> logSecondsBy(std::span<const Network> networks,
                                 std::span<const Features* const> programs);
std::vector<double> speedupsBy(std::span<const Network> networks, const SpeedupGroup& group);

}  // namespace hone
