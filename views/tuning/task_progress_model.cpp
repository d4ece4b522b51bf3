#include "views/tuning/task_progress_model.h"

#include <QLocale>

#include "views/common/text.h"

namespace hone {

TaskProgressModel::TaskProgressModel()
    : TableModel({{tr("Kernel")}, {tr("Trials"), true}, {tr("GFLOPS"), true}}) {}

void TaskProgressModel::restart(ModelPtr model) {
  beginResetModel();
  model_ = std::move(model);
  rows_.assign(model_->tasks.size(), {});
  endResetModel();
}

void TaskProgressModel::addTrials(std::span<const TrialEvent> trials) {
  for (const TrialEvent& trial : trials) {
    Row& row = rows_.at(trial.task);
    ++row.trials;
    row.bestGflops = trial.taskBestGflops;
  }
  if (!trials.empty()) {
    emit dataChanged(index(0, Trials), index(size() - 1, BestGflops));
  }
}

TableModel::Cell TaskProgressModel::cell(int row, int column) const {
  const auto [trials, bestGflops] = rows_[row];
  switch (column) {
    case Name:
      return {toQString(model_->tasks[row].name)};
    case Trials:
      return {.text = QLocale().toString(trials), .muted = trials == 0};
    default:
      return {.text = bestGflops > 0 ? QLocale().toString(bestGflops, 'f', 1) : QStringLiteral("–"),
              .toolTip = tr("The kernel's best in this run"),
              .muted = bestGflops == 0};
  }
}

}  // namespace hone
