#include "cost/boosted_trees.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"
#include "support/progress.h"

namespace hone {
namespace {

// So that a failed program, of throughput 0, still teaches something.
constexpr double kMinWeight = 0.1;

// Several programs' rows in one matrix.
struct Packs {
  FeatureMatrix matrix{.columns = featureNames().size()};
  std::vector<int64_t> starts = {0};  // Each program's first row, and then the end.

  void add(const Features& features) {
    matrix.values.insert(matrix.values.end(), features.values.begin(), features.values.end());
    starts.push_back(static_cast<int64_t>(matrix.rows()));
  }
  double sum(const std::vector<double>& scores, size_t program) const {
    return std::accumulate(scores.begin() + starts[program], scores.begin() + starts[program + 1], 0.0);
  }
};

class PackSumModel : public CostModel {
 public:
  PackSumModel(BoosterFactory factory, const TreeParameters& parameters)
      : factory_(factory), parameters_(parameters) {}

  void train(std::span<const TrainingSample> samples, const std::function<bool()>& shouldStop) override {
    booster_.reset();
    Packs packs;
    double total = 0;
    for (const TrainingSample& sample : samples) {
      packs.add(*sample.features);
      total += sample.throughput;
    }
    const size_t rows = packs.matrix.rows();
    if (rows == 0) {
      return;
    }
    baseScore_ = total / static_cast<double>(samples.size());

    std::unique_ptr<Booster> booster = factory_(packs.matrix, parameters_);
    std::vector<double> scores(rows);
    std::vector<float> gradients(rows);
    std::vector<float> hessians(rows);
    for (int tree = 0; tree < parameters_.trees; ++tree) {
      if (shouldStop && shouldStop()) {
        throw Cancelled();
      }
      for (size_t i = 0; i < samples.size(); ++i) {
        const double weight = std::max(samples[i].throughput, kMinWeight);
        const double error = baseScore_ + packs.sum(scores, i) - samples[i].throughput;
        const int64_t count = packs.starts[i + 1] - packs.starts[i];
        std::fill_n(gradients.begin() + packs.starts[i], count, weight * error);
        // All of a program's rows step at once. Without `count`, each would correct the whole error.
        std::fill_n(hessians.begin() + packs.starts[i], count, weight * static_cast<double>(count));
      }
      scores = booster->addTree(gradients, hessians);
    }
    booster_ = std::move(booster);
  }

  bool isTrained() const override { return booster_ != nullptr; }

  std::vector<double> predict(std::span<const Features* const> programs) override {
    expect(isTrained(), "the cost model is trained before it predicts");
    Packs packs;
    for (const Features* features : programs) {
      packs.add(*features);
    }
    const std::vector<double> scores =
        packs.matrix.rows() > 0 ? booster_->score(packs.matrix) : std::vector<double>();
    std::vector<double> predictions;
    for (size_t i = 0; i < programs.size(); ++i) {
      predictions.push_back(baseScore_ + packs.sum(scores, i));
    }
    return predictions;
  }

 private:
  BoosterFactory factory_;
  TreeParameters parameters_;
  std::unique_ptr<Booster> booster_;
  double baseScore_ = 0;
};

}  // namespace

std::unique_ptr<CostModel> makePackSumModel(BoosterFactory factory, const TreeParameters& parameters) {
  return std::make_unique<PackSumModel>(factory, parameters);
}

}  // namespace hone
