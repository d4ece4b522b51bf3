#include "schedule/steps/layout.h"

#include <algorithm>
#include <utility>

#include "expr/prove.h"
#include "expr/simplify.h"
#include "expr/symbol.h"
#include "schedule/steps/operands.h"
#include "support/arithmetic.h"
#include "support/require.h"

namespace hone {

AxisLevel levelIn(std::string_view word) {
  const size_t slash = word.find('/');
  return {std::string(word.substr(0, slash)),
          slash == std::string_view::npos ? 1 : numberIn(word.substr(slash + 1))};
}

std::string toText(const AxisLevel& level) {
  return level.step == 1 ? level.axis : fmt::format("{}/{}", level.axis, level.step);
}

CopyLayout::CopyLayout(Shape extents, std::vector<DimensionLevel> levels)
    : extents_(std::move(extents)), levels_(std::move(levels)) {
  std::vector<int64_t> outerSteps(extents_.size(), 0);
  for (const auto& [dimension, step] : levels_) {
    require(dimension < extents_.size(), "the tensor has {} dimensions, numbered from 0", extents_.size());
    const int64_t outer = std::exchange(outerSteps[dimension], checkedSize(step));
    require(outer % step == 0, "step {} must divide the dimension's previous step, {}", step, outer);
    const int64_t typical = typicalExtent(extents_[dimension]);
    require(step <= roundUp(std::max<int64_t>(typical, 1), 64) * 2,
            "step {} is far larger than the dimension, {}", step, typical);
    shape_.push_back(simplify(floorDiv((outer == 0 ? extents_[dimension] : outer) + (step - 1), step)));
  }
}

bool CopyLayout::reachesElements(size_t dimension) const {
  return std::ranges::any_of(
      levels_, [&](const DimensionLevel& level) { return level.dimension == dimension && level.step == 1; });
}

std::vector<Expr> CopyLayout::indicesOf(const std::vector<Expr>& position) const {
  std::vector<Expr> indices;
  std::vector<Expr> rest = position;
  for (const DimensionLevel& level : levels_) {
    indices.push_back(floorDiv(rest[level.dimension], level.step));
    rest[level.dimension] = floorMod(position[level.dimension], level.step);
  }
  return indices;
}

Stage CopyLayout::stage(std::string name,
                        const std::function<Expr(const std::vector<Expr>&)>& valueAt) const {
  Stage stage{.name = std::move(name)};
  std::vector<Expr> indices(extents_.size(), 0);
  for (const DimensionLevel& level : levels_) {
    stage.axes.push_back({fmt::format("p{}", stage.axes.size()), shape_[stage.axes.size()]});
    indices[level.dimension] = indices[level.dimension] + stage.axes.back().index() * level.step;
  }
  VariableBounds bounds;
  for (const Axis& axis : stage.axes) {
    bounds.bindRange(axis.name, 0, axis.extent);
  }
  Expr inside = boolean(true);
  for (size_t dimension = 0; dimension < indices.size(); ++dimension) {
    if (!provesAtMost(indices[dimension] + 1, extents_[dimension], bounds)) {
      inside = both(inside, less(indices[dimension], extents_[dimension]));
    }
  }
  stage.body = select(inside, valueAt(indices), 0);
  return stage;
}

}  // namespace hone
