#include "app/cli/reading_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "driver/model/given_sizes.h"

namespace hone::cli {

Json withHowItWasRead(Json result, const Model& model) {
  if (model.darknetBatchNorm) {
    result["darknet_batch_norm"] = nameOf(model.darknetBatchNorm->formula);
  }
  const std::vector<OpenDimension> dimensions = openDimensionsOf(model);
  Json& planned = result["planned_sizes"] = Json::array();
  for (const SymbolValues& sizes : plannedSizesOf(model)) {
    Json entry = {{"sizes", Json::object()}, {"guessed", Json::array()}};
    for (const OpenDimension& dimension : dimensions) {
      entry["sizes"][dimension.name] = sizes.at(dimension.symbol->name);
      if (dimension.isGuessed && planned.empty()) {
        entry["guessed"].push_back(dimension.name);
      }
    }
    planned.push_back(entry);
  }
  return result;
}

void printPlannedSizes(const Model& model) {
  constexpr size_t kMostLines = 6;
  const std::vector<SymbolValues> planned = plannedSizesOf(model);
  if (planned.empty()) {
    return;
  }
  const std::vector<OpenDimension> dimensions = openDimensionsOf(model);
  std::vector<std::string> parts;
  for (const bool isGuessed : {false, true}) {
    std::vector<OpenDimension> some = dimensions;
    std::erase_if(some, [&](const OpenDimension& dimension) { return dimension.isGuessed != isGuessed; });
    if (!some.empty()) {
      parts.push_back(fmt::format("{} ({})", sizesText(some, planned[0]), isGuessed ? "guessed" : "given"));
    }
  }
  fmt::print("Planned for {}.{}\n", fmt::join(parts, " and "),
             model.guessedSymbols.empty() ? "" : " --samples or --typical-shapes gives real sizes.");
  for (size_t i = 1; i < std::min(planned.size(), kMostLines); ++i) {
    fmt::print("Also planned for {} (given).\n", sizesText(dimensions, planned[i]));
  }
  if (planned.size() > kMostLines) {
    fmt::print("Also planned for {} more of the samples' sizes.\n", planned.size() - kMostLines);
  }
  if (std::ranges::any_of(model.tasks, [](const Task& task) { return task.variants.size() > 1; })) {
    fmt::print("The library takes any size, and has variants of its kernels for smaller and larger ones.\n");
  }
}

}  // namespace hone::cli
