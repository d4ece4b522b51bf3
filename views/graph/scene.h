#pragma once

#include <QString>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "views/graph/layout.h"
#include "views/graph/marks.h"

namespace hone {

struct SceneBox {
  enum class Kind : uint8_t { Operator, Kernel, Terminal, Constants };

  Kind kind = Kind::Operator;
  NodeId node = 0;  // For one of the model's outputs, the node that yields it.
  QString title;
  QString name;
  QString constants;  // The shapes of the constants that it reads.
  QString shape;      // Of its result; empty if nothing reads that.
  Mark mark = Mark::None;
};

// A graph, ready to paint. It holds no nodes, and so keeps no weights alive.
struct Scene {
  std::vector<SceneBox> boxes;  // They match layout.boxes.
  GraphLayout layout;
  std::unordered_map<NodeId, int> boxOfNode;  // A constant is in the box of its first user.

  std::optional<int> boxAt(QPointF point) const;
  std::vector<int> boxesOf(std::span<const NodeId> nodes) const;
};

Scene makeScene(const Graph& graph, const Marks& marks, const std::stop_token& stop = {});

// "Conv", or "Conv + Add + Relu" for a kernel.
QString titleOf(const Node& node);

}  // namespace hone
