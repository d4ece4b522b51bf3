#include "views/graph/graph_models.h"

#include <QLocale>
#include <QStringList>
#include <algorithm>
#include <map>

#include "views/common/text.h"
#include "views/graph/scene.h"

namespace hone {
namespace {

constexpr int kMostNamedNodes = 8;

// The operators among `nodes`, or the constants if that is all there is.
std::vector<const Node*> subjectsAmong(const Graph& graph, const std::vector<NodeId>& nodes) {
  std::vector<const Node*> operators;
  std::vector<const Node*> constants;
  for (const NodeId id : nodes) {
    if (graph.contains(id)) {
      (graph.node(id).op == kConstantOp ? constants : operators).push_back(&graph.node(id));
    }
  }
  return operators.empty() ? constants : operators;
}

QString listTitles(const std::vector<const Node*>& nodes) {
  QStringList titles;
  for (const Node* node : nodes) {
    if (titles.size() == kMostNamedNodes) {
      titles << QStringLiteral("…");
      break;
    }
    titles << titleOf(*node);
  }
  return titles.isEmpty() ? QStringLiteral("∅") : titles.join(QStringLiteral(", "));
}

}  // namespace

PassListModel::PassListModel() : TableModel({{tr("Pass")}, {tr("Nodes"), true}, {tr("Time"), true}}) {}

void PassListModel::setModel(ModelPtr model) {
  beginResetModel();
  model_ = std::move(model);
  nodeCounts_.clear();
  for (const PassStep& step : model_->steps) {
    nodeCounts_.push_back(static_cast<int>(std::ranges::count_if(
        step.graph.nodes(), [](const NodePtr& node) { return node->op != kConstantOp; })));
  }
  endResetModel();
}

QString PassListModel::titleOf(std::string_view pass) {
  static const std::map<std::string_view, const char*> kTitles = {
      {"import", QT_TRANSLATE_NOOP("PassListModel", "Import")},
      {"fold-constants", QT_TRANSLATE_NOOP("PassListModel", "Fold constants")},
      {"eliminate-no-ops", QT_TRANSLATE_NOOP("PassListModel", "Remove no-ops")},
      {"eliminate-empty-tensors", QT_TRANSLATE_NOOP("PassListModel", "Remove empty tensors")},
      {"simplify-algebra", QT_TRANSLATE_NOOP("PassListModel", "Simplify algebra")},
      {"fold-batch-norm", QT_TRANSLATE_NOOP("PassListModel", "Fold batch norm")},
      {"eliminate-common-subexpressions", QT_TRANSLATE_NOOP("PassListModel", "Merge subexpressions")},
      {"eliminate-dead-code", QT_TRANSLATE_NOOP("PassListModel", "Remove dead code")},
      {"transform-layout", QT_TRANSLATE_NOOP("PassListModel", "Transform layout")},
      {"fuse-operators", QT_TRANSLATE_NOOP("PassListModel", "Fuse operators")},
      {"plan-memory", QT_TRANSLATE_NOOP("PassListModel", "Plan memory")},
  };
  const auto found = kTitles.find(pass);
  return found == kTitles.end() ? toQString(pass) : tr(found->second);
}

TableModel::Cell PassListModel::cell(int row, int column) const {
  const PassStep& step = model_->steps[row];
  const bool idle = row > 0 && step.rewrites.empty();
  switch (column) {
    case Title:
      return {.text = titleOf(step.pass),
              .toolTip = tr("%1\nRewrites: %L2").arg(toQString(step.pass)).arg(step.rewrites.size()),
              .muted = idle};
    case Nodes:
      return {.text = QLocale().toString(nodeCounts_[row]),
              .toolTip = tr("Nodes after this pass, not counting constants"),
              .muted = idle};
    default:
      return {.text = formatDuration(step.seconds), .muted = true};
  }
}

RewriteListModel::RewriteListModel() : TableModel({{tr("Rule")}, {tr("Node")}}) {}

void RewriteListModel::setStep(ModelPtr model, int step) {
  beginResetModel();
  model_ = std::move(model);
  step_ = step;
  endResetModel();
}

int RewriteListModel::size() const {
  return step_ > 0 ? static_cast<int>(model_->steps[step_].rewrites.size()) : 0;
}

TableModel::Cell RewriteListModel::cell(int row, int column) const {
  const Rewrite& rewrite = model_->steps[step_].rewrites[row];
  const std::vector<const Node*> before = subjectsAmong(model_->steps[step_ - 1].graph, rewrite.before);
  const std::vector<const Node*> after = subjectsAmong(model_->steps[step_].graph, rewrite.after);
  QString subject;
  if (const std::vector<const Node*>& named = before.empty() ? after : before; !named.empty()) {
    subject = named[0]->name.empty() ? titleOf(*named[0]) : toQString(named[0]->name);
  }
  const QString rule = toQString(rewrite.rule);
  return {.text = column == Rule ? rule : subject,
          .toolTip = tr("%1: %2\n%3 → %4").arg(rule, subject, listTitles(before), listTitles(after)),
          .muted = column == Subject};
}

}  // namespace hone
