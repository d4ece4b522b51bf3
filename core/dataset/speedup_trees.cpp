#include "dataset/speedup_trees.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cost/analysis/first_estimate.h"
#include "cost/trees/boosted_trees.h"

namespace hone {
namespace {

// For tens of thousands of samples, where a tuning run has a few hundred.
constexpr TreeParameters kParameters{.trees = 600,
                                     .maxDepth = 10,
                                     .maxLeaves = 96,
                                     .bins = 64,
                                     .learningRate = 0.06,
                                     .l2Penalty = 5,
                                     .minLeafHessian = 8,
                                     .featureShare = 0.3,
                                     .rowShare = 0.8};
constexpr double kLargestPull = 0.3;  // Huber's loss: one wild timing pulls no harder than this.

// A row for each program: its busiest statement's features, which include the program's totals.
struct Rows {
  explicit Rows(std::span<const SpeedupGroup> groups) : matrix{.columns = featureNames().size()} {
    const auto add = [&](const Features& program, double seconds) {
      std::copy_n(program.values.begin(), matrix.columns, std::back_inserter(matrix.values));
      estimates.push_back(std::log(estimatedCyclesOf(program) + 1));
      logSeconds.push_back(std::log(seconds));
    };
    for (const SpeedupGroup& group : groups) {
      add(*group.baseline, group.baselineSeconds.value());
      for (const SpeedupGroup::Sample& sample : group.samples) {
        add(*sample.program, group.baselineSeconds.value() / sample.speedup);
      }
    }
  }

  FeatureMatrix matrix;
  std::vector<double> estimates;
  std::vector<double> logSeconds;
};

}  // namespace

std::vector<std::vector<double>> speedupsByTrees(const DescribedDataset& dataset, std::string_view library,
                                                 uint64_t seed, const std::stop_token& stop) {
  const Rows training(dataset.training);
  std::vector<double> wanted(training.estimates.size());
  std::ranges::transform(training.logSeconds, training.estimates, wanted.begin(), std::minus<>());
  const double mean = std::accumulate(wanted.begin(), wanted.end(), 0.0) / static_cast<double>(wanted.size());
  const std::unique_ptr<Booster> booster = (library == "xgb" ? kXgboost.grow : kLightGbm.grow)(
      training.matrix, kParameters, static_cast<int32_t>(seed % INT32_MAX));
  std::vector<double> scores(wanted.size());
  std::vector<float> gradients(wanted.size());
  for (int tree = 0; tree < kParameters.trees; ++tree) {
    Progress{stop}.update("", 0);
    std::ranges::transform(scores, wanted, gradients.begin(), [&](double score, double goal) {
      return static_cast<float>(std::clamp(mean + score - goal, -kLargestPull, kLargestPull));
    });
    std::vector<float> hessians(wanted.size(), 1);
    scores = booster->addTree(gradients, hessians);
  }

  const Rows test(dataset.heldOut);
  scores = booster->score(test.matrix);
  std::ranges::transform(scores, test.estimates, scores.begin(), std::plus<>());
  std::vector<std::vector<double>> speedups;
  for (auto score = scores.begin(); const SpeedupGroup& group : dataset.heldOut) {
    const double baseline = *score++;
    std::generate_n(std::back_inserter(speedups.emplace_back()), group.samples.size(),
                    [&] { return std::exp(baseline - *score++); });
  }
  return speedups;
}

}  // namespace hone
