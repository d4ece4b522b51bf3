#include <fmt/format.h>
#include <xgboost/c_api.h>

#include <limits>

#include "cost/trees/boosted_trees.h"
#include "cost/trees/shipped_priors.h"
#include "support/error.h"

namespace hone {
namespace {

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check(int status) {
  if (status != 0) {
    throw InternalError("XGBoost failed: {}", XGBGetLastError());
  }
}

Handle makeMatrix(const FeatureMatrix& rows) {
  DMatrixHandle matrix = nullptr;
  check(XGDMatrixCreateFromMat_omp(rows.values.data(), rows.rows(), rows.columns,
                                   std::numeric_limits<float>::quiet_NaN(), &matrix, /*nthread=*/1));
  return {matrix, XGDMatrixFree};
}

class XgboostBooster : public Booster {
 public:
  XgboostBooster(const FeatureMatrix& rows, const TreeParameters& parameters, int32_t seed)
      : columns_(rows.columns), training_(makeMatrix(rows)) {
    DMatrixHandle matrix = training_.get();
    BoosterHandle booster = nullptr;
    check(XGBoosterCreate(&matrix, 1, &booster));
    booster_.reset(booster);
    set("verbosity", 0);
    set("nthread", 1);
    set("tree_method", "hist");
    set("base_score", 0);
    set("max_depth", parameters.maxDepth);
    set("max_leaves", parameters.maxLeaves);
    set("max_bin", parameters.bins);
    set("eta", parameters.learningRate);
    set("lambda", parameters.l2Penalty);
    set("min_child_weight", parameters.minLeafHessian);
    set("colsample_bytree", parameters.featureShare);
    set("subsample", parameters.rowShare);
    set("seed", seed);
  }

  XgboostBooster(const std::string& text, size_t columns)
      : columns_(columns), training_(nullptr, XGDMatrixFree) {
    BoosterHandle booster = nullptr;
    check(XGBoosterCreate(nullptr, 0, &booster));
    booster_.reset(booster);
    set("verbosity", 0);
    check(XGBoosterLoadModelFromBuffer(booster, text.data(), text.size()));
    set("nthread", 1);
    bst_ulong count = 0;
    check(XGBoosterGetNumFeature(booster, &count));
    expect(count == columns, "the trees have as many columns as are named");
  }

  std::string text() const override {
    bst_ulong size = 0;
    const char* bytes = nullptr;
    check(XGBoosterSaveModelToBuffer(booster_.get(), R"({"format": "json"})", &size, &bytes));
    return {bytes, size};
  }

  std::vector<double> addTree(std::span<float> gradients, std::span<float> hessians) override {
    check(XGBoosterBoostOneIter(booster_.get(), training_.get(), gradients.data(), hessians.data(),
                                gradients.size()));
    return margins(training_);  // Cached by the booster, so this walks no tree.
  }

  std::vector<double> score(const FeatureMatrix& rows) override { return margins(makeMatrix(rows)); }

  std::vector<double> gains() const override {
    bst_ulong count = 0;
    const char** names = nullptr;
    bst_ulong rank = 0;
    const bst_ulong* shape = nullptr;
    const float* values = nullptr;
    check(XGBoosterFeatureScore(booster_.get(), R"({"importance_type": "total_gain", "feature_map": ""})",
                                &count, &names, &rank, &shape, &values));
    std::vector<double> gains(columns_);
    for (size_t i = 0; i < count; ++i) {
      gains.at(std::stoul(names[i] + 1)) = values[i];  // Column 7 is "f7".
    }
    return gains;
  }

 private:
  template <typename Value>
  void set(const char* name, const Value& value) {
    check(XGBoosterSetParam(booster_.get(), name, fmt::format("{}", value).c_str()));
  }

  std::vector<double> margins(const Handle& matrix) {
    constexpr const char* kMargins =
        R"({"type": 1, "training": false, "iteration_begin": 0, "iteration_end": 0, "strict_shape": false})";
    const bst_ulong* shape = nullptr;
    bst_ulong rank = 0;
    const float* values = nullptr;
    check(XGBoosterPredictFromDMatrix(booster_.get(), matrix.get(), kMargins, &shape, &rank, &values));
    return {values, values + shape[0]};
  }

  size_t columns_;
  Handle training_;
  Handle booster_{nullptr, XGBoosterFree};
};

}  // namespace

const TreeLibrary kXgboost = treeLibraryOf<XgboostBooster>("xgb", shippedXgboostPrior);

}  // namespace hone
