#include "views/graph/panels/step_diff.h"

#include <QScopedValueRollback>

#include "views/common/theme.h"
#include "views/graph/panels/pass_list_model.h"

namespace hone {
namespace {

const QString kBeforeName = QStringLiteral("  # ");

// A rewritten node has a new number, but keeps its name.
QString nodeKey(const QString& line) {
  const qsizetype name = line.indexOf(kBeforeName);
  return name < 0 ? line.section('=', 0, 0)
                  : line.mid(name) + (line.contains(QLatin1String("= Constant")) ? "c" : "");
}

QList<QTextLayout::FormatRange> highlight(const QString& line) {
  QList<QTextLayout::FormatRange> ranges;
  const auto add = [&](qsizetype start, qsizetype end, const QColor& color) {
    ranges.append({static_cast<int>(start), static_cast<int>(end - start), {}});
    ranges.back().format.setForeground(color);
  };
  if (const qsizetype equals = line.indexOf(QLatin1String(" = ")); line.startsWith('%') && equals > 0) {
    qsizetype end = equals + 3;
    while (end < line.size() && line[end].isLetterOrNumber()) {
      ++end;
    }
    add(line.indexOf(':') + 1, equals, theme().teal);
    add(equals + 3, end, theme().violet);
  }
  if (const qsizetype name = line.indexOf(kBeforeName); name >= 0) {
    add(name, line.size(), theme().mutedText);
  }
  return ranges;
}

}  // namespace

StepDiff::StepDiff() : DiffView("graphDiff") {
  setAccessibleName(tr("The pass as text"));
  setHighlighter(highlight);
  connect(&textJob_, &Job::failed, this, [this](const Problem& problem) { setMessage(problem.message); });
  connect(this, &DiffView::compared, this, [this] {
    isCurrent_ = !textJob_.isRunning();
    showSelection();
  });
  connect(this, &DiffView::linePicked, this, [this](Side side, int line) {
    if (isCurrent_ && line < std::ssize(graphOf(side).nodes())) {
      const QScopedValueRollback picking(isPicking_, true);
      emit nodePicked(graphOf(side).nodes()[line]->id);
    }
  });
}

void StepDiff::showStep(std::shared_ptr<const Model> model, int step) {
  if (model == model_ && step == step_) {
    return;
  }
  model_ = std::move(model);
  step_ = step;
  trace_ = {};
  isCurrent_ = false;
  if (!model_) {
    textJob_.cancel();
    setMessage({});
    return;
  }
  const auto work = [model = model_, step](const JobContext&) {
    return std::pair(
        QString::fromStdString(toText(model->steps[std::max(0, step - 1)].graph)),
        QString::fromStdString(toText(model->steps[step].graph, model->offsetsAfter(model->steps[step]))));
  };
  textJob_.start(work, [this](const std::pair<QString, QString>& texts) {
    setTitles(step_ == 0 ? tr("As imported") : tr("Before"),
              step_ == 0 ? tr("No pass has run yet")
                         : tr("After: %1").arg(PassListModel::titleOf(model_->steps[step_].pass)));
    setTexts(texts.first, texts.second, nodeKey);
  });
}

void StepDiff::select(const Trace& trace) {
  trace_ = trace;
  showSelection();
}

const Graph& StepDiff::graphOf(Side side) const {
  return model_->steps[side == Before ? std::max(0, step_ - 1) : step_].graph;
}

void StepDiff::showSelection() {
  const Side side = trace_.after ? After : Before;
  const std::optional<NodeId> node = trace_.after ? trace_.after : trace_.before;
  if (isCurrent_ && !isPicking_ && node) {
    const std::vector<NodePtr>& nodes = graphOf(side).nodes();
    showLine(side, static_cast<int>(std::ranges::find(nodes, *node, &Node::id) - nodes.begin()));
  }
}

}  // namespace hone
