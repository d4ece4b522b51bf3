#include "views/graph/inspector.h"

#include <QTextCursor>
#include <algorithm>

#include "views/common/text.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/graph/scene.h"

namespace hone {
namespace {

constexpr size_t kMostListedNodes = 50;
constexpr int64_t kMostShownValues = 8;

QString valuesOf(const Tensor& tensor) {
  QStringList values;
  for (int64_t index = 0; index < tensor.type().elementCount(); ++index) {
    values << QString::number(tensor.realAt(index));
  }
  return values.join(QStringLiteral(", "));
}

QString inputLine(const Node& input) {
  const QString line = titleOf(input) + QStringLiteral("  ") + formatShape(input.type);
  const int64_t count = input.type.elementCount();
  const bool showValues = input.value && count > 0 && count <= kMostShownValues;
  return showValues ? line + QStringLiteral(" = ") + valuesOf(input.value) : line;
}

QString originLine(const Node& origin) {
  return titleOf(origin) + QStringLiteral("  ") + toQString(origin.name);
}

QStringList listNodes(const Graph& graph, const std::vector<NodeId>& nodes,
                      QString (*describe)(const Node&)) {
  QStringList lines;
  for (size_t index = 0; index < std::min(nodes.size(), kMostListedNodes); ++index) {
    lines << describe(graph.node(nodes[index]));
  }
  if (nodes.size() > kMostListedNodes) {
    lines << Inspector::tr("and %L1 more").arg(nodes.size() - kMostListedNodes);
  }
  return lines;
}

}  // namespace

QList<NodeFact> describeNode(const Model& model, int step, NodeId id) {
  const Graph& graph = model.steps[step].graph;
  const Node& node = graph.node(id);
  QStringList attributes;
  for (const auto& [name, value] : node.attributes) {
    attributes << toQString(name + " = " + toText(value));
  }

  QList<NodeFact> facts = {{Inspector::tr("Operator"), {titleOf(node)}},
                           {Inspector::tr("Name"), {toQString(node.name)}},
                           {Inspector::tr("Type"), {toQString(toText(node.type))}}};
  if (const std::optional<int> task = taskOfNode(model, node)) {
    facts << NodeFact{Inspector::tr("Kernel (double-click to open)"), {toQString(model.tasks[*task].name)}};
  }
  if (node.arenaOffset) {
    facts << NodeFact{
        Inspector::tr("Memory"),
        {Inspector::tr("%1 at offset %L2").arg(formatBytes(node.type.byteCount())).arg(*node.arenaOffset)}};
  }
  facts << NodeFact{Inspector::tr("Attributes"), attributes}
        << NodeFact{Inspector::tr("Inputs"), listNodes(graph, node.inputs, inputLine)}
        << NodeFact{Inspector::tr("Origins in the file"),
                    listNodes(model.steps[0].graph, node.origins, originLine)};
  facts.removeIf([](const NodeFact& fact) { return fact.lines.join(QString()).isEmpty(); });
  return facts;
}

std::optional<int> taskOfNode(const Model& model, const Node& node) {
  for (int task = 0; node.op == kKernelOp && task < std::ssize(model.tasks); ++task) {
    if (std::ranges::count(model.tasks[task].nodes, node.id) > 0) {
      return task;
    }
  }
  return std::nullopt;
}

Inspector::Inspector() {
  setObjectName("inspector");
  setReadOnly(true);
  setUndoRedoEnabled(false);
  document()->setDocumentMargin(8);
}

void Inspector::setFacts(const QList<NodeFact>& facts) {
  QTextCharFormat heading;
  heading.setForeground(theme().mutedText);
  clear();
  QTextCursor cursor(document());
  for (const NodeFact& fact : facts) {
    cursor.insertText((cursor.atStart() ? "" : "\n\n") + fact.heading + '\n', heading);
    cursor.insertText(fact.lines.join('\n'), QTextCharFormat());
  }
  moveCursor(QTextCursor::Start);
}

void Inspector::paintEvent(QPaintEvent* event) {
  QPlainTextEdit::paintEvent(event);
  if (document()->isEmpty()) {
    paintPlaceholder(viewport(), tr("Click a node to see its type, attributes and origins."));
  }
}

}  // namespace hone
