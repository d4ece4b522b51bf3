#include <LightGBM/c_api.h>

#include <utility>

#include "cost/trees/boosted_trees.h"
#include "cost/trees/shipped_priors.h"
#include "support/error.h"

namespace hone {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check(int status) {
  if (status != 0) {
    throw InternalError("LightGBM failed: {}", LGBM_GetLastError());
  }
}

// The defaults for rows in a leaf or bin suit far more data than the first rounds have.
std::string settingsOf(const TreeParameters& parameters, int32_t seed) {
  return fmt::format(
      "objective=custom verbosity=-1 num_threads=1 force_col_wise=true min_data_in_leaf=1 min_data_in_bin=1 "
      "feature_pre_filter=false max_depth={} num_leaves={} max_bin={} learning_rate={} lambda_l2={} "
      "min_sum_hessian_in_leaf={} feature_fraction={} seed={}",
      parameters.maxDepth, parameters.maxLeaves, parameters.bins, parameters.learningRate,
      parameters.l2Penalty, parameters.minLeafHessian, parameters.featureShare, seed);
}

// Gradient-based one-side sampling keeps the rows with the largest gradients and a random, reweighted part of
// the rest. LightGBM applies it to a caller's gradients too, after the first 1 / learning_rate trees.
std::string samplingOf(const TreeParameters& parameters, size_t rows) {
  const double half = parameters.rowShare / 2;
  // It divides by the number of random rows, so there must be some.
  if (parameters.rowShare == 1 || half * static_cast<double>(rows) < 2) {
    return "";
  }
  return fmt::format(" data_sample_strategy=goss top_rate={0} other_rate={0}", half);
}

class LightGbmBooster : public Booster {
 public:
  LightGbmBooster(const FeatureMatrix& rows, const TreeParameters& parameters, int32_t seed)
      : columns_(rows.columns) {
    check(LGBM_SetMaxThreads(1));
    const std::string settings = settingsOf(parameters, seed) + samplingOf(parameters, rows.rows());
    DatasetHandle dataset = nullptr;
    check(LGBM_DatasetCreateFromMat(rows.values.data(), C_API_DTYPE_FLOAT32,
                                    static_cast<int32_t>(rows.rows()), static_cast<int32_t>(rows.columns),
                                    /*is_row_major=*/1, settings.c_str(), nullptr, &dataset));
    training_.reset(dataset);
    BoosterHandle booster = nullptr;
    check(LGBM_BoosterCreate(dataset, settings.c_str(), &booster));
    booster_.reset(booster);
  }

  LightGbmBooster(const std::string& text, size_t columns) : columns_(columns) {
    check(LGBM_SetMaxThreads(1));
    int count = 0;
    BoosterHandle booster = nullptr;
    check(LGBM_BoosterLoadModelFromString(text.c_str(), &count, &booster));
    booster_.reset(booster);
    check(LGBM_BoosterGetNumFeature(booster, &count));
    expect(std::cmp_equal(count, columns), "the trees have as many columns as are named");
  }

  std::string text() const override {
    std::string text;
    // The first call gives the length, which counts a final zero.
    for (int call = 0; call < 2; ++call) {
      int64_t length = 0;
      check(LGBM_BoosterSaveModelToString(booster_.get(), /*start_iteration=*/0, /*num_iteration=*/-1,
                                          C_API_FEATURE_IMPORTANCE_SPLIT, std::ssize(text), &length,
                                          text.data()));
      text.resize(length - call);
    }
    return text;
  }

  std::vector<double> addTree(std::span<float> gradients, std::span<float> hessians) override {
    int isEmpty = 0;
    check(LGBM_BoosterUpdateOneIterCustom(booster_.get(), gradients.data(), hessians.data(), &isEmpty));
    std::vector<double> scores(gradients.size());
    int64_t count = 0;
    check(LGBM_BoosterGetPredict(booster_.get(), /*data_idx=*/0, &count, scores.data()));
    return scores;
  }

  std::vector<double> score(const FeatureMatrix& rows) override {
    std::vector<double> scores(rows.rows());
    int64_t count = 0;
    check(LGBM_BoosterPredictForMat(booster_.get(), rows.values.data(), C_API_DTYPE_FLOAT32,
                                    static_cast<int32_t>(rows.rows()), static_cast<int32_t>(rows.columns),
                                    /*is_row_major=*/1, C_API_PREDICT_RAW_SCORE, /*start_iteration=*/0,
                                    /*num_iteration=*/-1, "num_threads=1 verbosity=-1", &count,
                                    scores.data()));
    return scores;
  }

  std::vector<double> gains() const override {
    std::vector<double> gains(columns_);
    check(LGBM_BoosterFeatureImportance(booster_.get(), /*num_iteration=*/0, C_API_FEATURE_IMPORTANCE_GAIN,
                                        gains.data()));
    return gains;
  }

 private:
  size_t columns_;
  Handle training_{nullptr, LGBM_DatasetFree};
  Handle booster_{nullptr, LGBM_BoosterFree};
};

}  // namespace

const TreeLibrary kLightGbm = treeLibraryOf<LightGbmBooster>("lgb", shippedLightGbmPrior);

}  // namespace hone
