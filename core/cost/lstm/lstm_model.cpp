#include "cost/lstm/lstm_model.h"

#include <algorithm>
#include <cmath>

#include "cost/lstm/encoding.h"
#include "cost/lstm/training.h"
#include "cost/lstm/weights.h"

namespace hone {
namespace {

constexpr double kFineTuningRate = 4e-4;
constexpr size_t kSamplesSeen = 3000;  // In one fine-tuning, which then takes a fraction of a second.
constexpr size_t kMaxEpochs = 12;
constexpr double kLeastThroughput = 0.05;  // What a trial that timed out counts as.

class LstmModel : public CostModel {
 public:
  explicit LstmModel(const CostModelOptions& options)
      : given_(readLstmWeights(options.weights, options.vectorBytes).networks),
        networks_(given_),
        seed_(options.seed) {}

  Features describe(const Kernel& kernel, const Schedule& schedule,
                    const FeatureContext& context) const override {
    return encodeProgram(kernel, schedule, context);
  }

  void train(std::span<const TrainingSample> samples, const std::function<bool()>& shouldStop) override {
    std::map<int, std::vector<SpeedupGroup::Sample>> byTask;
    for (const TrainingSample& sample : samples) {
      byTask[sample.task].push_back({sample.features, std::max(sample.throughput, kLeastThroughput)});
    }
    std::vector<SpeedupGroup> groups;
    for (auto& [task, own] : byTask) {
      const SpeedupGroup::Sample best = std::ranges::max(own, {}, &SpeedupGroup::Sample::speedup);
      std::ranges::for_each(own, [&](SpeedupGroup::Sample& sample) { sample.speedup /= best.speedup; });
      groups.push_back({best.program, std::nullopt, std::move(own)});
    }
    const auto epochs = static_cast<int>(std::min(kSamplesSeen / (samples.size() + 1) + 1, kMaxEpochs));
    networks_ = given_;
    for (Network& network : networks_) {
      Trainer trainer(network, groups, epochs, kFineTuningRate, seed_);
      for (int epoch = 0; epoch < epochs; ++epoch) {
        trainer.runEpoch(shouldStop);
      }
    }
  }

  bool isTrained() const override { return true; }
  bool isPretrained() const override { return true; }

  std::vector<double> predict(std::span<const Features* const> programs) override {
    std::vector<double> scores = logSecondsBy(networks_, programs);
    std::ranges::transform(scores, scores.begin(), [](double log) { return std::exp(-log); });
    return scores;
  }

  std::map<std::string, double> featureImportance() const override { return {}; }

 private:
  std::vector<Network> given_;
  std::vector<Network> networks_;
  uint64_t seed_;
};

}  // namespace

std::unique_ptr<CostModel> makeLstmModel(const CostModelOptions& options) {
  return std::make_unique<LstmModel>(options);
}

}  // namespace hone
