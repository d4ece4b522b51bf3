#include "views/graph/scene/scene.h"

#include <QCoreApplication>
#include <QStringList>

#include "driver/model/shape_text.h"
#include "graph/storage.h"
#include "ops/operator.h"
#include "views/common/flat_model.h"
#include "views/common/text.h"
#include "views/graph/scene/search.h"
#include "views/graph/scene/tensor_layouts.h"

namespace hone {
namespace {

// One width for all keeps columns tidy, and in the same place from pass to pass.
constexpr QSizeF kBoxSize(188, 39);
constexpr QSizeF kMinorBoxSize(76, 24);
constexpr double kConstantsHeight = 14;
constexpr int kMostListedConstants = 8;

// Line breaks and other control characters would spoil a label, and an SVG file.
QString labelText(std::string_view name) {
  std::string text(name);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return toQString(text);
}

SceneBox::Kind kindOf(const NodeGroup& group) {
  const Node& node = *group.nodes.back();
  if (group.nodes.size() > 1) {
    return SceneBox::Kind::Scope;
  }
  if (node.op == kInputOp) {
    return SceneBox::Kind::Terminal;
  }
  if (node.op == kKernelOp) {
    return SceneBox::Kind::Kernel;
  }
  if (node.op == kUnsupportedOp) {
    return SceneBox::Kind::Operator;
  }
  if (node.op == kIfOp || node.op == kLoopOp) {
    return SceneBox::Kind::Control;
  }
  if (group.fromConstants || node.op == kRequireOp || node.op == kDimensionOp || node.op == kResultOp) {
    return SceneBox::Kind::Minor;
  }
  const Operator* op = findOperator(node.op);
  return op == nullptr || op->fusion == Fusion::Anchor ? SceneBox::Kind::Anchor : SceneBox::Kind::Operator;
}

class SceneBuilder {
  Q_DECLARE_TR_FUNCTIONS(SceneBuilder)

 public:
  SceneBuilder(const Model& model, int step, const Marks& marks)
      : model_(model),
        graph_(model.steps[step].graph),
        offsets_(model.offsetsAfter(model.steps[step])),
        marks_(marks),
        layouts_(findTensorLayouts(model, step)) {}

  Scene build(const SceneOptions& options, const std::stop_token& stop) {
    for (const NodeGroup& group : groupNodes(model_, graph_, options.folding)) {
      addGroup(group);
    }
    for (const GraphOutput& output : graph_.outputs()) {
      addBox({.kind = SceneBox::Kind::Terminal,
              .node = output.node,
              .origin = mainOriginOf(model_, graph_.node(output.node)),
              .title = tr("Output"),
              .name = labelText(output.name)},
             {output.node});
    }
    addUnusedConstants();
    addTransfers();
    addTimes(options.kernelSeconds);
    for (const NodePtr& node : graph_.nodes()) {
      scene_.searchEntries.push_back(
          {node->id, searchTextOf(*node, scopeOf(model_, *node)), node->op == kConstantOp});
    }
    scene_.layout = layOut(nodes_, stop);
    return std::move(scene_);
  }

 private:
  int nextBox() const { return static_cast<int>(scene_.boxes.size()); }

  Mark markOf(NodeId id) const {
    const auto found = marks_.find(id);
    return found == marks_.end() ? Mark::None : found->second;
  }

  void addGroup(const NodeGroup& group) {
    const Node& last = *group.nodes.back();
    SceneBox box{.kind = kindOf(group),
                 .node = last.id,
                 .origin = mainOriginOf(model_, last),
                 .scope = std::string(group.scope),
                 .title = titleOf(last),
                 .name = labelText(last.name),
                 .mark = markOf(last.id)};
    std::vector<NodeId> inputs;
    for (const Node* node : group.nodes) {
      scene_.boxOfNode[node->id] = nextBox();
      inputs.insert(inputs.end(), node->inputs.begin(), node->inputs.end());
      box.mark = markOf(node->id) == box.mark ? box.mark : Mark::Changed;
    }
    if (std::ranges::any_of(group.nodes, [](const Node* node) { return isUnsupported(*node); })) {
      box.mark = Mark::Unsupported;
    }
    if (box.kind == SceneBox::Kind::Scope) {
      box.title = labelText(group.scope);
      box.name = tr("%L1 nodes").arg(group.nodes.size());
    }
    if (box.kind == SceneBox::Kind::Kernel && offsets_.contains(last.id)) {
      box.constants = tr("%1 at offset %L2")
                          .arg(formatBytes(typicalTypeOf(last.type).byteCount()))
                          .arg(offsets_.at(last.id));
    }
    addBox(std::move(box), inputs);
  }

  void addBox(SceneBox box, const std::vector<NodeId>& inputs) {
    LayoutNode placed{.rank = box.origin};
    QStringList constants;
    for (const NodeId id : inputs) {
      const Node& input = graph_.node(id);
      if (input.op != kConstantOp) {
        if (const int source = scene_.boxOfNode.at(id); source != nextBox()) {
          placed.inputs.push_back(source);
          labelResult(source, input);
        }
        continue;
      }
      if (constants.size() < kMostListedConstants) {
        constants << formatShape(input.type);
      }
      scene_.boxOfNode.emplace(id, nextBox());
      // A constant has no box of its own to carry its mark.
      if (box.mark == Mark::None && markOf(id) != Mark::None) {
        box.mark = Mark::Changed;
      }
    }
    if (box.kind == SceneBox::Kind::Minor) {
      placed.size = kMinorBoxSize;
    } else {
      if (box.kind != SceneBox::Kind::Scope && box.constants.isEmpty()) {
        box.constants = constants.join(QStringLiteral(", "));
      }
      placed.size = kBoxSize + QSizeF(0, box.constants.isEmpty() ? 0 : kConstantsHeight);
    }
    nodes_.push_back(std::move(placed));
    scene_.boxes.push_back(std::move(box));
  }

  // A folded scope may yield several results, and then its wire has no one shape.
  void labelResult(int source, const Node& result) {
    SceneBox& box = scene_.boxes[source];
    const auto [labelled, isFirst] = labelled_.emplace(source, result.id);
    if (isFirst) {
      box.shape = yieldsTensor(result) ? formatShape(result.type, model_.dimensionNames) : QString();
      box.layout = layouts_.contains(result.id) ? toQString(layouts_.at(result.id)) : QString();
    } else if (labelled->second != result.id) {
      box.shape = tr("several");
      box.layout.clear();
    }
  }

  // Folding leaves these behind by the hundred, so they share one box.
  void addUnusedConstants() {
    SceneBox box{.kind = SceneBox::Kind::Constants, .title = tr("Unused constants")};
    int count = 0;
    int64_t bytes = 0;
    for (const NodePtr& node : graph_.nodes()) {
      if (scene_.boxOfNode.emplace(node->id, nextBox()).second) {
        ++count;
        bytes += node->type.byteCount();
        box.node = node->id;
        box.origin = mainOriginOf(model_, *node);
        box.mark = std::max(box.mark, markOf(node->id));
      }
    }
    if (count > 0) {
      box.name = tr("%L1, holding %2").arg(count).arg(formatBytes(bytes));
      addBox(std::move(box), {});
    }
  }

  // Reshapes and Concats only name memory, so a result's readers are looked for beyond them.
  void addTransfers() {
    if (std::ranges::none_of(marks_, [](const auto& entry) { return entry.second == Mark::OnGpu; })) {
      return;
    }
    enum : uint8_t { kByCpu = 1, kByGpu = 2 };
    std::unordered_map<NodeId, int> readers;
    for (const GraphOutput& output : graph_.outputs()) {
      readers[output.node] = kByCpu;
    }
    for (auto each = graph_.nodes().rbegin(); each != graph_.nodes().rend(); ++each) {
      const Node& node = **each;
      const bool isOnGpu = markOf(node.id) == Mark::OnGpu;
      const bool isAlias = isView(node) || node.op == kConcatOp;
      const int own = isOnGpu ? kByGpu : kByCpu;
      const int readBy = readers[node.id];
      std::ranges::for_each(node.inputs, [&](NodeId input) { readers[input] |= isAlias ? readBy : own; });
      if (!isAlias && node.op != kConstantOp && (readBy & ~own) != 0) {
        scene_.boxes[scene_.boxOfNode.at(node.id)].transfer = isOnGpu ? tr("copy to CPU") : tr("copy to GPU");
      }
    }
  }

  void addTimes(const std::map<NodeId, double>& kernelSeconds) {
    if (kernelSeconds.empty()) {
      return;
    }
    std::unordered_map<NodeId, NodeId> heirs;  // Of imported nodes. Several may have one origin.
    for (const NodePtr& node : graph_.nodes()) {
      for (const NodeId origin : node->origins) {
        if (!heirs.contains(origin) || node->op == model_.steps[0].graph.node(origin).op) {
          heirs[origin] = node->id;
        }
      }
    }
    for (const auto& [kernel, seconds] : kernelSeconds) {
      const auto heir = heirs.find(mainOriginOf(model_, model_.finalGraph().node(kernel)));
      scene_.totalSeconds += seconds;
      if (graph_.contains(kernel) || heir != heirs.end()) {
        SceneBox& box = scene_.boxes[scene_.boxOfNode.at(graph_.contains(kernel) ? kernel : heir->second)];
        box.seconds += seconds;
        scene_.mostSeconds = std::max(scene_.mostSeconds, box.seconds);
      }
    }
  }

  const Model& model_;
  const Graph& graph_;
  const ArenaOffsets& offsets_;
  const Marks& marks_;
  const TensorLayouts layouts_;
  Scene scene_;
  std::vector<LayoutNode> nodes_;
  std::unordered_map<int, NodeId> labelled_;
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

std::optional<int> Scene::boxOf(std::optional<NodeId> node) const {
  const auto found = node ? boxOfNode.find(*node) : boxOfNode.end();
  return found == boxOfNode.end() ? std::nullopt : std::optional(found->second);
}

std::vector<int> Scene::boxesOf(std::span<const NodeId> nodes) const {
  std::vector<int> found;
  for (const NodeId id : nodes) {
    if (const std::optional<int> box = boxOf(id)) {
      found.push_back(*box);
    }
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

Scene makeScene(const Model& model, int step, const Marks& marks, const SceneOptions& options,
                const std::stop_token& stop) {
  return SceneBuilder(model, step, marks).build(options, stop);
}

bool isUnsupported(const Node& node) {
  return node.op == kUnsupportedOp && !node.attributes.contains("blocked");
}

QString titleOf(const Node& node) {
  if (node.op == kUnsupportedOp) {
    return labelText(textOf(node.attributes, "op"));
  }
  QStringList operators;
  for (const std::string& op : node.fusedOps()) {
    operators << toQString(op);
  }
  return operators.isEmpty() ? toQString(node.op) : operators.join(QStringLiteral(" + "));
}

NodeId mainOriginOf(const Model& model, const Node& node) {
  for (auto origin = node.origins.rbegin(); origin != node.origins.rend(); ++origin) {
    if (model.steps[0].graph.node(*origin).name == node.name) {
      return *origin;
    }
  }
  return node.origins.empty() ? 0 : node.origins.back();
}

}  // namespace hone
