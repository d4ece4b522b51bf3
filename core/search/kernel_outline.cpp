#include "search/kernel_outline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace hone {

KernelOutline::KernelOutline(const Kernel& kernel) {
  const Stage& busiest = *std::ranges::max_element(kernel.stages, {}, [](const Stage& stage) {
    return std::pair(stage.isReduction(), pointCount(stage.allAxes()));
  });
  kind_ = fmt::format("{} {}", static_cast<int>(busiest.reducer), busiest.reduceAxes.size());
  for (const Axis& axis : busiest.allAxes()) {
    kind_ += " " + axis.name;
    logExtents_.push_back(std::log2(std::max(1.0, pointCount({axis}))));
  }
}

std::optional<double> KernelOutline::distanceTo(const KernelOutline& other) const {
  if (kind_ != other.kind_) {
    return std::nullopt;
  }
  double distance = 0;
  for (size_t i = 0; i < logExtents_.size(); ++i) {
    distance += std::abs(logExtents_[i] - other.logExtents_[i]);
  }
  return distance;
}

}  // namespace hone
