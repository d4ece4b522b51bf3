#pragma once

#include <QString>
#include <QStringList>
#include <cstdint>
#include <vector>

namespace hone {

struct ChartPoint {
  double x = 0;
  double y = 0;
  int tag = -1;  // What the point stands for. One that has a tag can be clicked.

  bool operator==(const ChartPoint& other) const = default;
};

// A series' colour is one of these, or a position in the theme's list.
constexpr int kFailureColor = -1;
constexpr int kMutedColor = -2;

struct Series {
  enum class Style : uint8_t {
    Dots,
    Crosses,
    Line,
    Steps,  // Each value holds until the next.
    Bars,   // Lying down: x is the length, and y the position in Figure::categories.
  };

  QString name;  // Empty keeps it out of the legend.
  Style style = Style::Line;
  int color = 0;
  bool dashed = false;
  std::vector<ChartPoint> points;  // Those of a line are in order of x.
  // The edges of a band around a line.
  std::vector<ChartPoint> low;
  std::vector<ChartPoint> high;
};

// All that a chart shows. Plain data, so any thread can prepare one.
struct Figure {
  QString xTitle;
  QString yTitle;
  bool wholeX = false;     // Counts have no ticks between whole numbers.
  bool yFromZero = true;   // As x always is, unless a value is negative.
  QStringList categories;  // Of bars, from the top.
  bool stacked = false;    // Otherwise the bars of a category lie side by side.
  std::vector<Series> series;

  bool isEmpty() const;
  int pointCount() const;
};

// The part of a figure that is in view, and its size in pixels.
struct Viewport {
  double left = 0;
  double right = 1;
  double bottom = 0;
  double top = 1;
  int width = 1;
  int height = 1;
};

// The extent of the values, with a margin.
Viewport wholeViewOf(const Figure& figure);

// The points in view, less those that another covers, and at most `most`. An outlier is always kept.
std::vector<ChartPoint> thinDots(const std::vector<ChartPoint>& points, const Viewport& view, size_t most);

// The lowest and highest point of each column of pixels, with the ends, and one point beyond each edge.
std::vector<ChartPoint> thinLine(const std::vector<ChartPoint>& points, const Viewport& view);

}  // namespace hone
