#include "sketch/cpu/shared_packing.h"

#include <algorithm>

namespace hone {

std::optional<SharedPacking> packingIn(const Schedule& other, const Stage& stage, size_t vectorAxis) {
  const std::vector<Expr> reads = loadsOf(stage.body);
  for (const Step& step : other.steps) {
    const auto* pack = step.as<PackStep>();
    const auto read = std::ranges::find_if(
        reads, [&](const Expr& each) { return pack != nullptr && each->name == pack->weight; });
    if (read == reads.end()) {
      continue;
    }
    const auto walks = [&](const DimensionLevel& level, const Axis& axis) {
      return level.dimension < (*read)->args.size() && (*read)[level.dimension] == axis.index();
    };
    const Axis& vectors = stage.axes[vectorAxis];
    SharedPacking packing{*pack, fixedExtent(vectors.extent)};
    for (const DimensionLevel& level : pack->levels) {
      if (level.step > 1 && walks(level, vectors)) {
        packing.panel = level.step;
      } else if (level.step > 1 && walks(level, stage.reduceAxes.back())) {
        packing.reduceBlock = level.step;
      }
    }
    if (walks(pack->levels.back(), vectors)) {
      return packing;
    }
  }
  return std::nullopt;
}

}  // namespace hone
