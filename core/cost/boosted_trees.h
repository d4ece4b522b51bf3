#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cost/cost_model.h"

namespace hone {

// Both libraries get the same.
struct TreeParameters {
  int trees = 60;
  int maxDepth = 7;
  int maxLeaves = 48;  // LightGBM's; XGBoost grows level by level.
  int bins = 64;
  double learningRate = 0.2;
  double l2Penalty = 1;
  double minLeafHessian = 0.5;
  double featureShare = 0.5;  // Of the features, those that a tree may use.
  int32_t seed = 0;
};

// Row-major, with a column for each feature.
struct FeatureMatrix {
  std::vector<float> values;
  size_t columns = 0;

  size_t rows() const { return values.size() / columns; }
};

// One library's ensemble, grown on the rows that it was made with. It starts by scoring every row 0.
class Booster {
 public:
  virtual ~Booster() = default;

  // Takes a value for each of its rows, and returns their new scores.
  virtual std::vector<double> addTree(std::span<float> gradients, std::span<float> hessians) = 0;
  virtual std::vector<double> score(const FeatureMatrix& rows) = 0;
};

using BoosterFactory = std::unique_ptr<Booster> (*)(const FeatureMatrix&, const TreeParameters&);
std::unique_ptr<Booster> makeXgboostBooster(const FeatureMatrix& rows, const TreeParameters& parameters);
std::unique_ptr<Booster> makeLightGbmBooster(const FeatureMatrix& rows, const TreeParameters& parameters);

// Ansor's weighted pack-sum objective: a program's score is the sum of its rows' scores, and its squared
// error is weighted by its throughput, so that fast programs count most.
std::unique_ptr<CostModel> makePackSumModel(BoosterFactory factory, const TreeParameters& parameters);

}  // namespace hone
