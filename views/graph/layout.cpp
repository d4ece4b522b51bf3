#include "views/graph/layout.h"

#include <algorithm>
#include <cmath>

#include "support/progress.h"
#include "views/graph/layers.h"

namespace hone {
namespace {

constexpr double kBendHeight = 16;      // Where wires move sideways, between two layers.
constexpr double kMostBendHeight = 90;  // Wires that move far get more, or they would merge into one line.
constexpr double kBendSlope = 0.12;
constexpr double kPortSpacing = 22;
constexpr double kMargin = 24;

// A layer's boxes start at `top`; its wires run straight until `bottom`.
struct Band {
  double top = 0;
  double bottom = 0;
};

class Drawing {
 public:
  Drawing(const std::vector<LayoutNode>& nodes, const Layers& layers)
      : nodes_(nodes), layers_(layers), centres_(placeColumns(layers)) {}

  GraphLayout draw() {
    stackBands();
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      const QSizeF size = nodes_[node].size;
      layout_.boxes.emplace_back(QPointF(centres_[node] - size.width() / 2, bandOf(node).top), size);
    }
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      drawArrivals(node);
      drawTrunk(node);
    }
    for (const auto& [source, target] : layers_.unrouted) {
      layout_.wires.push_back({exitOf(source), entryOf(target), source, target});
    }
    measure();
    return std::move(layout_);
  }

 private:
  const Band& bandOf(int cell) const { return bands_[layers_.cells[cell].layer]; }
  QPointF entryOf(int cell) const { return {centres_[cell], bandOf(cell).top}; }
  QPointF exitOf(int cell) const { return {centres_[cell], bandOf(cell).bottom}; }

  void stackBands() {
    double top = 0;
    for (const std::vector<int>& row : layers_.rows) {
      double height = 0;
      double sideways = 0;
      for (const int index : row) {
        const Layers::Cell& cell = layers_.cells[index];
        height = std::max(height, cell.isLane ? 0 : nodes_[cell.node].size.height());
        for (const int lower : cell.below) {
          sideways = std::max(sideways, std::abs(centres_[lower] - centres_[index]));
        }
      }
      bands_.push_back({top, top + height + kWireStubLength});
      top = bands_.back().bottom + std::min(kBendHeight + std::round(sideways * kBendSlope), kMostBendHeight);
    }
  }

  // Wires meet a box side by side, in the order that they come from; one from straight above keeps the
  // middle.
  void drawArrivals(int node) {
    std::vector<int> uppers = layers_.cells[node].above;
    std::ranges::sort(uppers, {}, [&](int upper) { return centres_[upper]; });
    const auto count = static_cast<double>(uppers.size());
    const auto straight =
        std::ranges::find(uppers, centres_[node], [&](int upper) { return centres_[upper]; });
    const double middle =
        straight == uppers.end() ? (count - 1) / 2 : static_cast<double>(straight - uppers.begin());
    const double spacing = std::min(kPortSpacing, nodes_[node].size.width() / 2 / count);
    for (int port = 0; port < std::ssize(uppers); ++port) {
      const QPointF to = entryOf(node) + QPointF((port - middle) * spacing, 0);
      layout_.wires.push_back({exitOf(uppers[port]), to, layers_.cells[uppers[port]].node, node});
    }
  }

  // The stub under a box and the lane that continues it, with each straight run as one segment.
  void drawTrunk(int node) {
    QPointF start(centres_[node], layout_.boxes[node].bottom());
    int cell = node;
    while (!layers_.cells[cell].below.empty()) {
      const std::vector<int>& below = layers_.cells[cell].below;
      const auto lane = std::ranges::find_if(below, [&](int lower) { return layers_.cells[lower].isLane; });
      if (lane == below.end()) {
        break;
      }
      if (centres_[*lane] != centres_[cell]) {
        layout_.wires.push_back({start, exitOf(cell), node});
        start = entryOf(*lane);
        layout_.wires.push_back({exitOf(cell), start, node});
      }
      cell = *lane;
    }
    if (hasUsers_[node]) {
      layout_.wires.push_back({start, exitOf(cell), node});
    }
  }

  void measure() {
    for (const QRectF& box : layout_.boxes) {
      layout_.bounds |= box;
    }
    for (const WireSegment& wire : layout_.wires) {
      layout_.bounds |= QRectF(wire.from, wire.to).normalized();
    }
    layout_.bounds.adjust(-kMargin, -kMargin, kMargin, kMargin);
  }

  static std::vector<bool> findUsed(const std::vector<LayoutNode>& nodes) {
    std::vector<bool> used(nodes.size());
    for (const LayoutNode& node : nodes) {
      for (const int input : node.inputs) {
        used[input] = true;
      }
    }
    return used;
  }

  const std::vector<LayoutNode>& nodes_;
  const Layers& layers_;
  const std::vector<double> centres_;
  const std::vector<bool> hasUsers_ = findUsed(nodes_);
  std::vector<Band> bands_;
  GraphLayout layout_;
};

}  // namespace

GraphLayout layOut(const std::vector<LayoutNode>& nodes, const std::stop_token& stop) {
  const Layers layers = makeLayers(nodes);
  if (stop.stop_requested()) {
    throw Cancelled();
  }
  return Drawing(nodes, layers).draw();
}

}  // namespace hone
