#include "app/studio/problems_dock.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QToolButton>

#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

ProblemsModel::ProblemsModel(const Document& document, QObject* parent)
    : TableModel({{tr("Kind")}, {tr("Problem")}, {tr("Node")}, {tr("Details")}}),
      document_(document),
      findings_(document.messages().findings()) {
  setParent(parent);
  connect(&document.messages(), &Messages::findingsChanged, this, [this] {
    beginResetModel();
    findings_ = document_.messages().findings();
    endResetModel();
  });
}

QString ProblemsModel::nameOf(NodeId node) const {
  if (const ModelPtr& model = document_.drawn()) {
    for (const PassStep& step : model->steps) {
      if (step.graph.contains(node)) {
        const hone::Node& found = step.graph.node(node);
        return toQString(found.name.empty() ? found.op : found.name);
      }
    }
  }
  return {};
}

TableModel::Cell ProblemsModel::cell(int row, int column) const {
  const Finding& finding = findingAt(row);
  switch (column) {
    case Severity:
      return {finding.severity == Finding::Severity::Error ? tr("Error") : tr("Warning")};
    case Headline:
      return {finding.headline};
    case Node:
      return {finding.node ? nameOf(*finding.node) : QString()};
    default:
      return {.text = finding.problem.message.simplified(), .toolTip = finding.problem.message};
  }
}

Dock* makeProblemsDock(Document& document) {
  auto* model = new ProblemsModel(document);
  auto* table = new Table("problemList", model, ProblemsModel::Details);
  model->setParent(table);
  table->setPlaceholder(ProblemsModel::tr("No problems."));
  const auto jump = [model, &document](const QModelIndex& index) {
    if (const std::optional<NodeId> node = model->findingAt(index.row()).node) {
      document.selection().showNode(*node);
    }
  };
  QObject::connect(table, &Table::clicked, table, jump);
  QObject::connect(table, &Table::activated, table, jump);

  auto* dock = new Dock("problems", ProblemsModel::tr("Problems"), table);
  QAction* copy = makeAction(dock, "copyProblems", ProblemsModel::tr("Copy All"));
  QObject::connect(copy, &QAction::triggered, dock, [&document] {
    QString text;
    for (const Finding& finding : document.messages().findings()) {
      text += finding.headline + ": " + finding.problem.message + '\n';
    }
    QGuiApplication::clipboard()->setText(text);
  });
  QAction* clear = makeAction(dock, "clearProblems", ProblemsModel::tr("Clear"));
  QObject::connect(clear, &QAction::triggered, &document.messages(), &Messages::clearFindings);
  dock->addControl(makeIconButton(copy, "copy"));
  dock->addControl(makeIconButton(clear, "delete"));
  return dock;
}

}  // namespace hone
