#include "cost/lstm/training.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "support/hash.h"
#include "support/progress.h"

namespace hone {
namespace {

// A batch has a few samples of each of many programs, since one program's say much the same.
constexpr size_t kSamplesPerPart = 6;
constexpr size_t kPartsPerBatch = 14;

constexpr double kWeightOfSeconds = 0.5;
constexpr double kRisingShare = 0.1;
constexpr double kWeightDecay = 0.1;
constexpr double kLongestGradient = 1;
constexpr float kMomentumKept = 0.9F;
constexpr float kEnergyKept = 0.99F;

void appendPrograms(const SpeedupGroup& group, std::vector<const Features*>& programs) {
  programs.push_back(group.baseline);
  std::ranges::transform(group.samples, std::back_inserter(programs), &SpeedupGroup::Sample::program);
}

}  // namespace

GroupLoss::GroupLoss(const SpeedupGroup& group, std::span<const double> logSeconds)
    : slopes(group.samples.size() + 1) {
  const double share = 1 / static_cast<double>(group.samples.size());
  for (size_t i = 1; i < slopes.size(); ++i) {
    const double speedup = group.samples[i - 1].speedup;
    const double ratio = std::exp(logSeconds[0] - logSeconds[i]) / speedup;
    mape += share * std::abs(ratio - 1);
    slopes[0] += std::copysign(share * ratio, ratio - 1);
    slopes[i] -= std::copysign(share * ratio, ratio - 1);
    if (group.baselineSeconds) {
      const double error = logSeconds[i] - std::log(*group.baselineSeconds / speedup);
      total += kWeightOfSeconds * share * std::abs(error);
      slopes[i] += std::copysign(kWeightOfSeconds * share, error);
    }
  }
  total += mape;
}

Trainer::Trainer(Network& network, std::span<const SpeedupGroup> groups, int epochs, double peakRate,
                 uint64_t seed)
    : network_(network),
      groups_(groups),
      epochs_(epochs),
      peakRate_(peakRate),
      seed_(seed),
      momentum_(network.parameters.size()),
      energy_(network.parameters.size()) {}

std::vector<SpeedupGroup> Trainer::dealParts() {
  std::mt19937_64 random(hashCombine(seed_, epoch_ + 1));
  std::vector<SpeedupGroup> parts;
  for (SpeedupGroup group : groups_) {
    std::ranges::shuffle(group.samples, random);
    for (size_t i = 0; i < group.samples.size(); ++i) {
      if (i % kSamplesPerPart == 0) {
        parts.push_back({group.baseline, group.baselineSeconds});
      }
      parts.back().samples.push_back(group.samples[i]);
    }
  }
  std::ranges::shuffle(parts, random);
  return parts;
}

double Trainer::runEpoch(const std::function<bool()>& shouldStop) {
  const std::vector<SpeedupGroup> parts = dealParts();
  const auto count = static_cast<double>(parts.size());
  double mape = 0;
  for (size_t first = 0; first < parts.size(); first += kPartsPerBatch) {
    if (shouldStop && shouldStop()) {
      throw Cancelled();
    }
    const size_t size = std::min(kPartsPerBatch, parts.size() - first);
    done_ = (epoch_ + (static_cast<double>(first) + static_cast<double>(size) / 2) / count) / epochs_;
    mape += learnFrom(std::span(parts).subspan(first, size)) / count;
  }
  ++epoch_;
  return mape;
}

// Returns the sum of the parts' MAPE.
double Trainer::learnFrom(std::span<const SpeedupGroup> batch) {
  std::vector<const Features*> programs;
  std::ranges::for_each(batch, [&](const SpeedupGroup& part) { appendPrograms(part, programs); });
  double mape = 0;
  step(network_.gradient(programs, [&](std::span<const double> logSeconds) {
    std::vector<double> slopes;
    for (const SpeedupGroup& part : batch) {
      const GroupLoss loss(part, logSeconds.subspan(slopes.size()));
      const double share = static_cast<double>(part.samples.size()) / (kSamplesPerPart * kPartsPerBatch);
      std::ranges::transform(loss.slopes, std::back_inserter(slopes),
                             [&](double slope) { return slope * share; });
      mape += loss.mape;
    }
    return slopes;
  }));
  return mape;
}

void Trainer::step(const std::vector<float>& gradient) {
  const double length =
      std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
  if (!std::isfinite(length)) {
    return;
  }
  const double falling = (done_ - kRisingShare) / (1 - kRisingShare);
  const double rate =
      peakRate_ * (falling < 0 ? done_ / kRisingShare : (1 + std::cos(std::numbers::pi * falling)) / 2);
  ++steps_;
  const auto clipping = static_cast<float>(std::min(1.0, kLongestGradient / length));
  const auto kept = static_cast<float>(1 - rate * kWeightDecay);
  const auto stride = static_cast<float>(rate * std::sqrt(1 - std::pow(kEnergyKept, steps_)) /
                                         (1 - std::pow(kMomentumKept, steps_)));
  for (size_t i = 0; i < gradient.size(); ++i) {
    const float slope = gradient[i] * clipping;
    // The small terms keep an idle parameter's averages from sinking among the slow, subnormal numbers.
    momentum_[i] = kMomentumKept * momentum_[i] + (1 - kMomentumKept) * slope + 1e-30F;
    energy_[i] = kEnergyKept * energy_[i] + (1 - kEnergyKept) * slope * slope + 1e-18F;
    network_.parameters[i] = kept * network_.parameters[i] - stride * momentum_[i] / std::sqrt(energy_[i]);
  }
}

std::vector<double> logSecondsBy(std::span<const Network> networks,
                                 std::span<const Features* const> programs) {
  std::vector<double> means(programs.size());
  for (const Network& network : networks) {
    std::ranges::transform(means, network.logSeconds(programs), means.begin(), [&](double sum, double log) {
      return sum + log / static_cast<double>(networks.size());
    });
  }
  return means;
}

std::vector<double> speedupsBy(std::span<const Network> networks, const SpeedupGroup& group) {
  std::vector<const Features*> programs;
  appendPrograms(group, programs);
  const std::vector<double> logs = logSecondsBy(networks, programs);
  std::vector<double> speedups(group.samples.size());
  std::transform(logs.begin() + 1, logs.end(), speedups.begin(),
                 [&](double log) { return std::exp(logs[0] - log); });
  return speedups;
}

}  // namespace hone
