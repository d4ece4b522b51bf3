#include "cost/cost_model.h"

#include <fmt/format.h>

#include <array>

#include "cost/boosted_trees.h"
#include "support/error.h"

namespace hone {
namespace {

struct NamedModel {
  std::string_view name;
  std::unique_ptr<CostModel> (*make)(uint64_t seed);
};

template <BoosterFactory Factory>
std::unique_ptr<CostModel> makeTrees(uint64_t seed) {
  return makePackSumModel(Factory, {.seed = static_cast<int32_t>(seed % INT32_MAX)});
}

constexpr std::array kModels = {
    NamedModel{"xgb", makeTrees<makeXgboostBooster>},
    NamedModel{"lgb", makeTrees<makeLightGbmBooster>},
};

}  // namespace

std::vector<std::string> costModelNames() {
  std::vector<std::string> names;
  for (const NamedModel& model : kModels) {
    names.emplace_back(model.name);
  }
  return names;
}

std::unique_ptr<CostModel> makeCostModel(std::string_view name, uint64_t seed) {
  for (const NamedModel& model : kModels) {
    if (model.name == name) {
      return model.make(seed);
    }
  }
  throw UserError("there is no cost model '{}'; the choices are {}", name, fmt::join(costModelNames(), ", "));
}

}  // namespace hone
