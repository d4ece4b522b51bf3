#include "views/graph/scene.h"

#include <QCoreApplication>
#include <QStringList>

#include "views/common/text.h"

namespace hone {
namespace {

// One width for all keeps columns tidy, and in the same place from pass to pass.
constexpr double kBoxWidth = 188;
constexpr double kBoxHeight = 39;
constexpr double kConstantsHeight = 14;

Mark markOf(const Marks& marks, NodeId id) {
  const auto found = marks.find(id);
  return found == marks.end() ? Mark::None : found->second;
}

SceneBox::Kind kindOf(const Node& node) {
  if (node.op == kInputOp) {
    return SceneBox::Kind::Terminal;
  }
  return node.op == kKernelOp ? SceneBox::Kind::Kernel : SceneBox::Kind::Operator;
}

class SceneBuilder {
  Q_DECLARE_TR_FUNCTIONS(SceneBuilder)

 public:
  SceneBuilder(const Graph& graph, const Marks& marks) : graph_(graph), marks_(marks) {}

  Scene build(const std::stop_token& stop) {
    for (const NodePtr& node : graph_.nodes()) {
      if (node->op != kConstantOp) {
        addBox({.kind = kindOf(*node),
                .node = node->id,
                .title = titleOf(*node),
                .name = toQString(node->name),
                .mark = markOf(marks_, node->id)},
               node->inputs);
        scene_.boxOfNode[node->id] = lastBox();
      }
    }
    for (const GraphOutput& output : graph_.outputs()) {
      addBox({.kind = SceneBox::Kind::Terminal,
              .node = output.node,
              .title = tr("Output"),
              .name = toQString(output.name)},
             {output.node});
    }
    addUnusedConstants();
    scene_.layout = layOut(nodes_, stop);
    return std::move(scene_);
  }

 private:
  int lastBox() const { return static_cast<int>(scene_.boxes.size()) - 1; }

  void addBox(SceneBox box, const std::vector<NodeId>& inputs) {
    LayoutNode placed;
    QStringList constants;
    for (const NodeId id : inputs) {
      const Node& input = graph_.node(id);
      if (input.op != kConstantOp) {
        placed.inputs.push_back(scene_.boxOfNode.at(id));
        scene_.boxes[placed.inputs.back()].shape = formatShape(input.type);
        continue;
      }
      constants << formatShape(input.type);
      scene_.boxOfNode.emplace(id, lastBox() + 1);
      // A constant has no box of its own to carry its mark.
      if (box.mark == Mark::None && markOf(marks_, id) != Mark::None) {
        box.mark = Mark::Changed;
      }
    }
    box.constants = constants.join(QStringLiteral(", "));
    placed.size = {kBoxWidth, kBoxHeight + (constants.isEmpty() ? 0 : kConstantsHeight)};
    nodes_.push_back(std::move(placed));
    scene_.boxes.push_back(std::move(box));
  }

  // Folding leaves these behind by the hundred, so they share one box.
  void addUnusedConstants() {
    SceneBox box{.kind = SceneBox::Kind::Constants, .title = tr("Unused constants")};
    int count = 0;
    int64_t bytes = 0;
    for (const NodePtr& node : graph_.nodes()) {
      if (scene_.boxOfNode.emplace(node->id, lastBox() + 1).second) {
        ++count;
        bytes += node->type.byteCount();
        box.node = node->id;
        box.mark = std::max(box.mark, markOf(marks_, node->id));
      }
    }
    if (count > 0) {
      box.name = tr("%L1, holding %2").arg(count).arg(formatBytes(bytes));
      addBox(std::move(box), {});
    }
  }

  const Graph& graph_;
  const Marks& marks_;
  Scene scene_;
  std::vector<LayoutNode> nodes_;
};

}  // namespace

std::optional<int> Scene::boxAt(QPointF point) const {
  for (int box = 0; box < std::ssize(boxes); ++box) {
    if (layout.boxes[box].contains(point)) {
      return box;
    }
  }
  return std::nullopt;
}

std::vector<int> Scene::boxesOf(std::span<const NodeId> nodes) const {
  std::vector<int> found;
  for (const NodeId id : nodes) {
    if (const auto entry = boxOfNode.find(id); entry != boxOfNode.end()) {
      found.push_back(entry->second);
    }
  }
  return found;
}

Scene makeScene(const Graph& graph, const Marks& marks, const std::stop_token& stop) {
  return SceneBuilder(graph, marks).build(stop);
}

QString titleOf(const Node& node) {
  QStringList operators;
  for (const std::string& op : node.fusedOps) {
    operators << toQString(op);
  }
  return operators.isEmpty() ? toQString(node.op) : operators.join(QStringLiteral(" + "));
}

}  // namespace hone
