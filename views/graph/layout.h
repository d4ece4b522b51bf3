#pragma once

#include <QPointF>
#include <QRectF>
#include <optional>
#include <stop_token>
#include <vector>

namespace hone {

struct LayoutNode {
  QSizeF size;
  std::vector<int> inputs;  // Positions of earlier nodes.
};

// A piece of the wire that carries one node's result. It leaves `from` and meets `to` heading straight down.
struct WireSegment {
  QPointF from;
  QPointF to;
  int source = 0;
  std::optional<int> target;  // Set where it ends on a box.
};

struct GraphLayout {
  std::vector<QRectF> boxes;  // One for each node.
  std::vector<WireSegment> wires;
  QRectF bounds;
};

// Every wire runs straight for this long under its source, which leaves room for a label.
constexpr double kWireStubLength = 18;

// Lays a graph out in layers, top to bottom. All of a node's long edges share one lane past the layers
// between, so the work is near-linear. Throws Cancelled on a stop request.
GraphLayout layOut(const std::vector<LayoutNode>& nodes, const std::stop_token& stop = {});

}  // namespace hone
