#include "views/graph/panels/node_facts.h"

#include <QCoreApplication>
#include <QLocale>
#include <algorithm>

#include "driver/model/shape_text.h"
#include "graph/control.h"
#include "ops/node_kernel.h"
#include "ops/operator.h"
#include "views/common/flat_model.h"
#include "views/common/text.h"
#include "views/graph/panels/weight_statistics.h"
#include "views/graph/scene/scene.h"

namespace hone {
namespace {

constexpr size_t kMostListedNodes = 50;
constexpr int kMostMeasuredConstants = 16;
constexpr int64_t kMostShownValues = 8;

struct NodeFacts {
  Q_DECLARE_TR_FUNCTIONS(NodeFacts)
};

QString number(double value) { return QLocale().toString(value, 'g', 4); }

// Semicolons, because a locale may write its decimals with a comma.
QString valuesOf(const Tensor& tensor) {
  QStringList values;
  for (int64_t index = 0; index < tensor.type().elementCount(); ++index) {
    values << (isFloat(tensor.type().dtype) ? QLocale().toString(tensor.realAt(index))
                                            : QString::number(tensor.at(index).integer));
  }
  return values.join(QStringLiteral("; "));
}

bool hasFewValues(const Node& node) {
  return node.op == kConstantOp && node.type.elementCount() <= kMostShownValues;
}

QString inputLine(const Node& input, const NamesOfSymbols& names) {
  if (!yieldsTensor(input)) {
    return titleOf(input);
  }
  const QString line = titleOf(input) + QStringLiteral("  ") + formatShape(input.type, names);
  const bool showValues = hasFewValues(input) && input.type.elementCount() > 0;
  return showValues ? line + QStringLiteral(" = ") + valuesOf(input.value()) : line;
}

QString originLine(const Node& origin) {
  return titleOf(origin) + QStringLiteral("  ") + toQString(origin.name);
}

QStringList listNodes(const Graph& graph, const std::vector<NodeId>& nodes,
                      const std::function<QString(const Node&)>& describe) {
  QStringList lines;
  for (size_t index = 0; index < std::min(nodes.size(), kMostListedNodes); ++index) {
    lines << describe(graph.node(nodes[index]));
  }
  if (nodes.size() > kMostListedNodes) {
    lines << NodeFacts::tr("and %L1 more").arg(nodes.size() - kMostListedNodes);
  }
  return lines;
}

double flopsOf(const Node& node, const Graph& graph) {
  if (node.op == kKernelOp) {
    return countFlops(*node.call().kernel);
  }
  return findOperator(node.op) == nullptr
             ? 0
             : countFlops(kernelOf(node, std::bind_front(&Graph::node, &graph)).kernel);
}

QStringList workOf(const InspectedNode& subject) {
  const double flops = flopsOf(subject.node(), subject.model->steps[subject.step].graph);
  QStringList lines;
  if (flops > 0) {
    lines << NodeFacts::tr("FLOPs: %1").arg(formatFlops(flops));
  }
  if (subject.seconds > 0) {
    lines << NodeFacts::tr("Measured: %1").arg(formatDuration(subject.seconds));
  }
  if (subject.seconds > 0 && flops > 0) {
    lines << NodeFacts::tr("%L1 GFLOPS").arg(flops / subject.seconds / 1e9, 0, 'f', 1);
  }
  return lines;
}

QStringList resultOf(const InspectedNode& subject) {
  const Model& model = *subject.model;
  const Node& node = subject.node();
  if (node.op == kUnsupportedOp) {
    return {isUnsupported(node)
                ? NodeFacts::tr("Hone does not support this operator. Cut the model before it.")
                : NodeFacts::tr("Unknown, since it depends on an unsupported operator.")};
  }
  QStringList lines;
  if (isControl(node)) {
    for (const TensorType& type : node.control().resultTypes) {
      lines << toQString(namedTypeText(type, model.dimensionNames));
    }
  }
  if (!yieldsTensor(node)) {
    return lines;
  }
  if (const auto name = model.tensorNames.find(node.id);
      name != model.tensorNames.end() && name->second != node.name) {
    lines << toQString(name->second);
  }
  const TensorType typical = typicalTypeOf(node.type);
  lines << toQString(namedTypeText(node.type, model.dimensionNames));
  if (typical != node.type) {
    lines << NodeFacts::tr("Typically %1").arg(formatShape(typical));
  }
  const QString size = formatBytes(typical.byteCount());
  const ArenaOffsets& offsets = model.offsetsAfter(model.steps[subject.step]);
  return lines << (offsets.contains(node.id)
                       ? NodeFacts::tr("%1 at offset %L2").arg(size).arg(offsets.at(node.id))
                       : size);
}

NodeFact statisticsOf(const Node& constant, const Progress& progress) {
  const WeightStatistics found = measureWeights(constant.value(), progress);
  NodeFact fact{NodeFacts::tr("Weights %1").arg(formatShape(constant.type)), {toQString(constant.name)}};
  fact.lines.removeAll(QString());
  if (found.finite > 0) {
    const double zeros =
        100.0 * static_cast<double>(found.zeros) / static_cast<double>(constant.type.elementCount());
    fact.lines << NodeFacts::tr("From %1 to %2").arg(number(found.least), number(found.most))
               << NodeFacts::tr("Mean: %1").arg(number(found.mean))
               << NodeFacts::tr("Standard deviation: %1").arg(number(found.deviation))
               << NodeFacts::tr("Zeros: %L1%").arg(zeros, 0, 'f', 1);
  }
  if (found.notFinite > 0) {
    fact.lines << NodeFacts::tr("Infinite or NaN: %L1").arg(found.notFinite);
  }
  if (found.most > found.least) {
    for (const int64_t count : found.histogram) {
      fact.bars << static_cast<double>(count) / static_cast<double>(std::ranges::max(found.histogram));
    }
  }
  return fact;
}

}  // namespace

QList<NodeFact> describeNode(const InspectedNode& subject) {
  const Model& model = *subject.model;
  const Node& node = subject.node();
  QStringList attributes;
  for (const auto& [name, value] : node.attributes) {
    if (node.op != kUnsupportedOp) {
      attributes << toQString(withDimensionNames(name + " = " + toText(value), model.dimensionNames));
    }
  }

  QList<NodeFact> facts = {
      {titleOf(node), {toQString(node.name)}},
      {NodeFacts::tr("Scope"), {toQString(scopeOf(model, node))}},
      {NodeFacts::tr("Result"), resultOf(subject)},
      {NodeFacts::tr("Values"), {hasFewValues(node) ? valuesOf(node.value()) : QString()}},
      {NodeFacts::tr("Work"), workOf(subject)},
      {NodeFacts::tr("Kernel"), {subject.task ? toQString(model.tasks[*subject.task].name) : QString()}},
      {NodeFacts::tr("Attributes"), attributes},
      {NodeFacts::tr("Inputs"),
       listNodes(model.steps[subject.step].graph, node.inputs,
                 [&](const Node& input) { return inputLine(input, model.dimensionNames); })},
      {NodeFacts::tr("Origins in the file"),
       subject.step == 0 ? QStringList() : listNodes(model.steps[0].graph, node.origins, originLine)}};
  facts.erase(std::remove_if(facts.begin() + 1, facts.end(),
                             [](const NodeFact& fact) { return fact.lines.join(QString()).isEmpty(); }),
              facts.end());
  return facts;
}

QList<NodeFact> describeWeights(const InspectedNode& subject, const Progress& progress) {
  QList<NodeFact> facts;
  for (const NodeId id : subject.node().op == kConstantOp ? std::vector{subject.id} : subject.node().inputs) {
    const Node& node = subject.model->steps[subject.step].graph.node(id);
    if (node.op == kConstantOp && !hasFewValues(node) && facts.size() < kMostMeasuredConstants) {
      facts << statisticsOf(node, progress);
    }
  }
  return facts;
}

}  // namespace hone
