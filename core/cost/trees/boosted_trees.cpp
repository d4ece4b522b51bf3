#include "cost/trees/boosted_trees.h"

#include <algorithm>
#include <numeric>

#include "cost/analysis/first_estimate.h"
#include "cost/trees/packs.h"
#include "cost/trees/prior.h"
#include "support/error.h"

namespace hone {
namespace {

class PackSumModel : public CostModel {
 public:
  PackSumModel(const TreeLibrary& library, CostModelOptions options)
      : library_(library), options_(std::move(options)) {
    if (options_.usesPrior) {
      prior_ = options_.prior.empty() ? std::make_unique<Prior>(library.shippedPrior())
                                      : readPrior(options_.prior);
    }
  }

  Features describe(const Kernel& kernel, const Schedule& schedule,
                    const FeatureContext& context) const override {
    Features features = CostModel::describe(kernel, schedule, context);
    if (prior_) {
      prior_->correct(features);
    }
    return features;
  }

  void train(std::span<const TrainingSample> samples, const std::function<bool()>& shouldStop) override {
    isTrained_ = false;
    booster_.reset();
    if (samples.empty()) {
      return;
    }
    std::vector<const Features*> programs(samples.size());
    std::ranges::transform(samples, programs.begin(), &TrainingSample::features);
    columns_ = usefulColumns(programs);
    const std::unique_ptr<Objective> objective = makeObjective(options_.loss, samples, options_.seed);
    estimate_ = FirstEstimate(samples);
    scorePerThroughput_ = objective->scorePerThroughput();
    std::vector<double> scores = firstScoresOf(programs);
    if (!columns_.empty()) {
      booster_ = boost(library_, options_, Packs(programs, columns_), *objective, scores, shouldStop);
    }
    calibration_ = objective->calibrate(scores);
    isTrained_ = true;
  }

  bool isTrained() const override { return isTrained_ || prior_; }
  bool scoresRunsPerSecond() const override { return !isTrained_; }

  std::vector<double> predict(std::span<const Features* const> programs) override {
    expect(isTrained(), "the cost model is trained before it predicts");
    if (!isTrained_) {
      constexpr double kUsualCyclesPerSecond = 3e9;
      std::vector<double> speeds(programs.size());
      std::ranges::transform(programs, speeds.begin(), [](const Features* program) {
        return kUsualCyclesPerSecond / std::max(estimatedCyclesOf(*program), 1.0);
      });
      return speeds;
    }
    std::vector<double> scores = firstScoresOf(programs);
    if (const Packs packs(programs, columns_); !packs.matrix.values.empty()) {
      scores = packs.addRows(scores, booster_->score(packs.matrix));
    }
    std::ranges::transform(scores, scores.begin(), calibration_);
    return scores;
  }

  std::map<std::string, double> featureImportance() const override {
    const std::vector<double> gains = booster_ ? booster_->gains() : std::vector<double>();
    const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
    std::map<std::string, double> importance;
    for (size_t i = 0; i < gains.size(); ++i) {
      if (gains[i] > 0) {
        importance[featureNames()[columns_[i]]] = gains[i] / total;
      }
    }
    return importance;
  }

 private:
  std::vector<double> firstScoresOf(std::span<const Features* const> programs) const {
    std::vector<double> scores(programs.size());
    std::ranges::transform(programs, scores.begin(), [&](const Features* program) {
      return scorePerThroughput_ * estimate_.throughputOf(*program);
    });
    return scores;
  }

  const TreeLibrary& library_;
  CostModelOptions options_;
  std::unique_ptr<Prior> prior_;
  bool isTrained_ = false;            // On trials.
  std::vector<size_t> columns_;       // The features that the booster sees.
  std::unique_ptr<Booster> booster_;  // Unset if no feature told the samples apart.
  FirstEstimate estimate_;
  double scorePerThroughput_ = 1;
  Calibration calibration_;
};

}  // namespace

std::unique_ptr<CostModel> makePackSumModel(const TreeLibrary& library, const CostModelOptions& options) {
  return std::make_unique<PackSumModel>(library, options);
}

}  // namespace hone
