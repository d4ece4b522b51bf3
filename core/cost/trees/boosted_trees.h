#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cost/cost_model.h"

namespace hone {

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
  virtual std::vector<double> gains() const = 0;  // By column: the total of its splits.
  virtual std::string text() const = 0;           // In the library's own format.
};

struct TreeLibrary {
  std::string_view name;
  std::unique_ptr<Booster> (*grow)(const FeatureMatrix& rows, const TreeParameters& parameters, int32_t seed);
  // What it gives can only score. Throws InternalError if the text is not a booster's of so many columns.
  std::unique_ptr<Booster> (*load)(const std::string& text, size_t columns);
  std::string_view (*shippedPrior)();
};

template <typename Trees>
constexpr TreeLibrary treeLibraryOf(std::string_view name, std::string_view (*shippedPrior)()) {
  const auto make = []<typename... Arguments>(Arguments... arguments) -> std::unique_ptr<Booster> {
    return std::make_unique<Trees>(arguments...);
  };
  return {name, make, make, shippedPrior};
}

extern const TreeLibrary kXgboost;
extern const TreeLibrary kLightGbm;

// Ansor's pack sum: a program's score is the sum of its rows' scores, here added to a first estimate.
std::unique_ptr<CostModel> makePackSumModel(const TreeLibrary& library, const CostModelOptions& options);

}  // namespace hone
