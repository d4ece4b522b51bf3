#include "views/tuning/chart/figure.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hone {
namespace {

constexpr double kSmallestCellPixels = 2;
constexpr double kColumnPixels = 2;

struct Extent {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();

  void include(double value) {
    least = std::min(least, value);
    most = std::max(most, value);
  }

  // Zero stays at the edge.
  std::pair<double, double> padded(double share) const {
    if (least > most || (least == 0 && most == 0)) {
      return {0, 1};
    }
    const double margin = share * (most > least ? most - least : std::abs(most));
    return {least == 0 ? 0 : least - margin, most + margin};
  }
};

std::vector<ChartPoint> onePerCell(const std::vector<ChartPoint>& points, const Viewport& view, double cell) {
  const double columnsPerUnit = view.width / cell / (view.right - view.left);
  const double rowsPerUnit = view.height / cell / (view.top - view.bottom);
  const auto columns = static_cast<size_t>(view.width / cell) + 2;
  std::vector<bool> taken(columns * (static_cast<size_t>(view.height / cell) + 2));
  std::vector<ChartPoint> kept;
  for (const ChartPoint& point : points) {
    if (point.x >= view.left && point.x <= view.right && point.y >= view.bottom && point.y <= view.top) {
      const size_t place = static_cast<size_t>((point.y - view.bottom) * rowsPerUnit) * columns +
                           static_cast<size_t>((point.x - view.left) * columnsPerUnit);
      if (!taken[place]) {
        taken[place] = true;
        kept.push_back(point);
      }
    }
  }
  return kept;
}

}  // namespace

bool Figure::isEmpty() const { return pointCount() == 0; }

int Figure::pointCount() const {
  size_t count = 0;
  for (const Series& one : series) {
    count += one.points.size();
  }
  return static_cast<int>(count);
}

Viewport wholeViewOf(const Figure& figure) {
  Extent x;
  Extent y;
  x.include(0);
  if (figure.yFromZero) {
    y.include(0);
  }
  std::vector<double> stacks(figure.stacked ? figure.categories.size() : 0);
  for (const Series& series : figure.series) {
    for (const auto* points : {&series.points, &series.low, &series.high}) {
      for (const ChartPoint& point : *points) {
        x.include(figure.stacked ? (stacks.at(static_cast<size_t>(point.y)) += point.x) : point.x);
        y.include(point.y);
      }
    }
  }
  Viewport view;
  std::tie(view.left, view.right) = x.padded(0.02);
  std::tie(view.bottom, view.top) = y.padded(0.07);
  if (!figure.categories.isEmpty()) {
    view.bottom = -0.6;
    view.top = static_cast<double>(figure.categories.size()) - 0.4;
  }
  return view;
}

std::vector<ChartPoint> thinDots(const std::vector<ChartPoint>& points, const Viewport& view, size_t most) {
  double cell = kSmallestCellPixels;
  std::vector<ChartPoint> kept = onePerCell(points, view, cell);
  while (kept.size() > most) {
    cell *= 1.25;
    kept = onePerCell(kept, view, cell);
  }
  return kept;
}

std::vector<ChartPoint> thinLine(const std::vector<ChartPoint>& points, const Viewport& view) {
  auto first = std::ranges::lower_bound(points, view.left, {}, &ChartPoint::x);
  auto last = std::ranges::upper_bound(points, view.right, {}, &ChartPoint::x);
  first -= first == points.begin() ? 0 : 1;
  last += last == points.end() ? 0 : 1;
  if (last - first <= 2) {
    return {first, last};
  }
  const double columnWidth = (view.right - view.left) * kColumnPixels / view.width;
  std::vector<ChartPoint> kept{*first++};
  --last;
  while (first != last) {
    const auto end = std::ranges::upper_bound(first, last, first->x + columnWidth, {}, &ChartPoint::x);
    const auto [lowest, highest] = std::ranges::minmax_element(first, end, {}, &ChartPoint::y);
    kept.push_back(*std::min(lowest, highest));
    if (lowest != highest) {
      kept.push_back(*std::max(lowest, highest));
    }
    first = end;
  }
  kept.push_back(*last);
  return kept;
}

}  // namespace hone
