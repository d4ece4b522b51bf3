#include "cost/trees/prior.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "cost/analysis/first_estimate.h"
#include "cost/trees/packs.h"
#include "support/files.h"
#include "support/require.h"

namespace hone {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "hone-prior";
constexpr int kVersion = 1;

constexpr TreeParameters kParameters{.trees = 160,
                                     .maxDepth = 7,
                                     .maxLeaves = 24,
                                     .bins = 64,
                                     .learningRate = 0.1,
                                     .l2Penalty = 100,
                                     .minLeafHessian = 40,
                                     .featureShare = 0.3,
                                     .rowShare = 1};
// Both are logarithms. A larger error counts in proportion, and not as its square.
constexpr double kOutlierError = 0.25;
constexpr double kLargestCorrection = 3;
constexpr double kLeastWeight = 0.3;

const TreeLibrary& libraryNamed(std::string_view name) {
  require(name == kXgboost.name || name == kLightGbm.name, "a prior is for xgb or lgb, and not for '{}'",
          name);
  return name == kXgboost.name ? kXgboost : kLightGbm;
}

// A score is the logarithm of how much faster a program is than estimated. Only the differences within a task
// count, and fast programs count most.
class CorrectionLoss : public Objective {
 public:
  explicit CorrectionLoss(std::span<const TrainingSample> samples) : samples_(samples) {}

  double scorePerThroughput() const override { return 1; }
  Calibration calibrate(std::span<const double> /*scores*/) const override { return {}; }

  std::vector<Derivatives> derivativesAt(std::span<const double> scores) override {
    std::vector<Derivatives> derivatives(samples_.size());
    std::map<int, Derivatives> sums;
    for (size_t i = 0; const TrainingSample& sample : samples_) {
      const double error = scores[i] - std::log(sample.throughput * estimatedCyclesOf(*sample.features));
      const double weight = std::max(sample.throughput, kLeastWeight);
      derivatives[i++] = {error, weight};
      sums[sample.task].gradient += weight * error;
      sums[sample.task].hessian += weight;
    }
    for (size_t i = 0; auto& [gradient, weight] : derivatives) {
      const Derivatives& sum = sums[samples_[i++].task];
      gradient = weight * std::clamp(gradient - sum.gradient / sum.hessian, -kOutlierError, kOutlierError);
    }
    return derivatives;
  }

 private:
  std::span<const TrainingSample> samples_;
};

}  // namespace

Prior::Prior(std::string_view text) try {
  const Json json = Json::parse(text);
  require(json.value("format", "") == kFormat, "it is not a prior; `hone cost-model train-prior` writes one");
  require(json.at("version") == kVersion, "its version is {}, and this Hone reads version {}",
          json.at("version").dump(), kVersion);
  for (const std::string& name : json.at("features").get<std::vector<std::string>>()) {
    columns_.push_back(std::ranges::find(featureNames(), name) - featureNames().begin());
    require(columns_.back() < featureNames().size(), "this Hone has no feature '{}'; train the prior again",
            name);
  }
  require(!columns_.empty(), "it names no features");
  booster_ = libraryNamed(json.at("cost_model").get<std::string>()).load(json.at("trees"), columns_.size());
} catch (const Json::exception& error) {
  throw UserError("it is not a prior: {}", error.what());
} catch (const InternalError& error) {
  throw UserError("its trees are damaged: {}", error.what());
}

void Prior::correct(Features& program) const {
  if (program.rows() == 0) {
    return;
  }
  const Packs packs(std::array<const Features*, 1>{&program}, columns_);
  const std::lock_guard lock(mutex_);
  const double correction = packs.addRows({0}, booster_->score(packs.matrix))[0];
  scaleEstimatedCycles(program, std::exp(-std::clamp(correction, -kLargestCorrection, kLargestCorrection)));
}

std::unique_ptr<Prior> readPrior(const std::filesystem::path& file) {
  const std::string text = readFile(file);
  try {
    return std::make_unique<Prior>(text);
  } catch (const UserError& error) {
    throw UserError("cannot use the prior in '{}': {}", file.string(), error.what());
  }
}

std::string trainPrior(std::span<const TrainingSample> samples, const std::string& costModel, uint64_t seed,
                       const std::function<bool()>& shouldStop) {
  const TreeLibrary& library = libraryNamed(costModel);
  std::vector<TrainingSample> timed;
  std::ranges::copy_if(samples, std::back_inserter(timed), [](const TrainingSample& sample) {
    return sample.throughput > 0 && estimatedCyclesOf(*sample.features) > 0;
  });
  std::vector<const Features*> programs(timed.size());
  std::ranges::transform(timed, programs.begin(), &TrainingSample::features);
  const std::vector<size_t> columns = usefulColumns(programs);
  require(!columns.empty(), "there are too few timed trials to learn from; tune for longer first");
  CorrectionLoss loss(timed);
  std::vector<double> scores(timed.size());
  const std::unique_ptr<Booster> booster = boost(library, {.seed = seed, .parameters = kParameters},
                                                 Packs(programs, columns), loss, scores, shouldStop);
  Json names = Json::array();
  std::ranges::for_each(columns, [&](size_t column) { names.push_back(featureNames()[column]); });
  return Json{{"format", kFormat},      {"version", kVersion}, {"cost_model", library.name},
              {"trials", timed.size()}, {"features", names},   {"trees", booster->text()}}
             .dump() +
         '\n';
}

}  // namespace hone
