#include "views/tuning/tables/budget_model.h"

#include <QLocale>

#include "views/common/text.h"
#include "views/tuning/labels.h"
#include "views/tuning/run_set.h"

namespace hone {

BudgetModel::BudgetModel()
    : TableModel({{tr("Kernel")}, {tr("Trials"), true}, {tr("GFLOPS"), true}, {tr("Gain"), true}}) {}

void BudgetModel::setRuns(const RunSet& set) {
  std::vector<Row> rows(set.isEmpty() ? 0 : set.first().tasks.size() + 1);
  const auto include = [](Row& row, int trials, const Curve& curve) {
    row.trials += trials;
    if (!curve.empty()) {
      row.defaultSeconds = row.defaultSeconds.value_or(curve.front().seconds);
      row.bestSeconds = std::min(row.bestSeconds.value_or(curve.back().seconds), curve.back().seconds);
    }
  };
  mostTrials_ = 1;
  for (const RunAnalysis& run : set.comparison.runs) {
    rows[0].name = tr("All kernels");
    rows[0].flops = run.flops;
    rows[0].defaultSeconds = rows[0].defaultSeconds ? rows[0].defaultSeconds : run.defaultSeconds;
    include(rows[0], run.summary.trials, run.curve);
    for (int task = 0; task < std::ssize(run.tasks); ++task) {
      Row& row = rows.at(rowOf(task));
      row.name = toQString(set.first().tasks[task].task.name);
      row.flops = run.tasks[task].task.flops;
      include(row, run.tasks[task].trials, run.tasks[task].curve);
      mostTrials_ = std::max(mostTrials_, row.trials);
    }
  }

  // A reset would lose the view's place twice a second.
  if (!rows.empty() && rows.size() == rows_.size()) {
    rows_ = std::move(rows);
    emit dataChanged(index(0, Name), index(size() - 1, Gain));
    return;
  }
  beginResetModel();
  rows_ = std::move(rows);
  endResetModel();
}

double BudgetModel::shareOf(int row) const {
  return taskAt(row) ? static_cast<double>(rows_.at(row).trials) / mostTrials_ : 0;
}

TableModel::Cell BudgetModel::cell(int row, int column) const {
  const Row& figures = rows_[row];
  switch (column) {
    case Name:
      return {figures.name};
    case Trials:
      return {.text = QLocale().toString(figures.trials), .muted = figures.trials == 0};
    case Gflops:
      if (!figures.bestSeconds) {
        return {.text = Labels::unknown(), .muted = true};
      }
      return {.text = Labels::number(figures.flops / *figures.bestSeconds / 1e9, 1),
              .toolTip = tr("The best: %1").arg(formatDuration(*figures.bestSeconds))};
    default:
      if (taskAt(row) && figures.trials > 1 && figures.bestSeconds &&
          figures.bestSeconds == figures.defaultSeconds) {
        return {.text = tr("Default"), .toolTip = tr("Nothing beat the default schedule"), .muted = true};
      }
      return {.text = Labels::ratio(figures.defaultSeconds, figures.bestSeconds),
              .toolTip = tr("Over the default schedule")};
  }
}

}  // namespace hone
