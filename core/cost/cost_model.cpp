#include "cost/cost_model.h"

#include <algorithm>
#include <array>
#include <random>

#include "cost/lstm/lstm_model.h"
#include "cost/trees/boosted_trees.h"
#include "lower/lower.h"

namespace hone {
namespace {

// A search that it guides shows what the learned models add.
class RandomModel : public CostModel {
 public:
  explicit RandomModel(uint64_t seed) : random_(seed) {}

  void train(std::span<const TrainingSample> /*samples*/, const std::function<bool()>& /*stop*/) override {
    isTrained_ = true;
  }
  bool isTrained() const override { return isTrained_; }
  std::vector<double> predict(std::span<const Features* const> programs) override {
    std::vector<double> scores(programs.size());
    std::ranges::generate(scores, [&] { return std::uniform_real_distribution()(random_); });
    return scores;
  }
  std::map<std::string, double> featureImportance() const override { return {}; }

 private:
  std::mt19937_64 random_;
  bool isTrained_ = false;
};

std::unique_ptr<CostModel> makeRandom(const CostModelOptions& options) {
  return std::make_unique<RandomModel>(options.seed);
}

template <const TreeLibrary& Library>
std::unique_ptr<CostModel> makeTrees(const CostModelOptions& options) {
  return makePackSumModel(Library, options);
}

struct NamedModel {
  std::string_view name;
  std::unique_ptr<CostModel> (*make)(const CostModelOptions&);
  bool hasTrees = true;
};

constexpr std::array kModels = {
    NamedModel{"xgb", makeTrees<kXgboost>},
    NamedModel{"lgb", makeTrees<kLightGbm>},
    NamedModel{"lstm", makeLstmModel, false},
    NamedModel{"random", makeRandom, false},
};

std::vector<std::string> namesOfModels(bool onlyTrees) {
  std::vector<std::string> names;
  for (const NamedModel& model : kModels) {
    if (model.hasTrees || !onlyTrees) {
      names.emplace_back(model.name);
    }
  }
  return names;
}

}  // namespace

Features CostModel::describe(const Kernel& kernel, const Schedule& schedule,
                             const FeatureContext& context) const {
  return extractFeatures(loopsToEstimate(kernel, schedule, context.target), context);
}

std::vector<std::string> costModelNames() { return namesOfModels(false); }

std::vector<std::string> treeModelNames() { return namesOfModels(true); }

std::unique_ptr<CostModel> makeCostModel(const CostModelOptions& options) {
  checkOptions(options);
  return std::ranges::find(kModels, options.name, &NamedModel::name)->make(options);
}

}  // namespace hone
