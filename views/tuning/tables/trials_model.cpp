#include "views/tuning/tables/trials_model.h"

#include <QLocale>
#include <algorithm>

#include "views/common/text.h"
#include "views/tuning/labels.h"

namespace hone {
namespace {

constexpr int kLongestDetail = 300;

QString kernelOf(const RunSet& set, const PlottedTrial& trial) {
  return toQString(set.first().tasks[trial.task].task.name);
}

}  // namespace

TrialsModel::TrialsModel() : TableModel({{tr("Trial"), true}, {tr("Kernel")}, {tr("GFLOPS"), true}}) {}

void TrialsModel::setTrials(std::shared_ptr<const RunSet> set, std::optional<int> task) {
  if (set == set_ && task == task_) {
    if (const std::vector<int> added = takeNewTrials(); !added.empty()) {
      beginInsertRows({}, size(), size() + static_cast<int>(added.size()) - 1);
      rows_.insert(rows_.end(), added.begin(), added.end());
      endInsertRows();
    }
    return;
  }
  beginResetModel();
  set_ = std::move(set);
  task_ = task;
  seen_ = 0;
  rows_ = takeNewTrials();
  sortRows();
  endResetModel();
}

std::vector<int> TrialsModel::takeNewTrials() {
  std::vector<int> added;
  for (; seen_ < std::ssize(set_->trials); ++seen_) {
    if (!task_ || set_->trials[seen_].task == *task_) {
      added.push_back(seen_);
    }
  }
  return added;
}

void TrialsModel::sort(int column, Qt::SortOrder order) {
  beginResetModel();
  sortColumn_ = column;
  sortOrder_ = order;
  sortRows();
  endResetModel();
}

void TrialsModel::sortRows() {
  std::vector<std::pair<double, int>> keyed;
  for (const int position : rows_) {
    const PlottedTrial& trial = set_->trials[position];
    const double key = sortColumn_ == Result ? trial.gflops : (sortColumn_ == Kernel ? trial.task : position);
    keyed.emplace_back(sortOrder_ == Qt::AscendingOrder ? key : -key, position);
  }
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, rows_.begin(), &std::pair<double, int>::second);
}

QString TrialsModel::titleOf(const RunSet& set, int trial) {
  const PlottedTrial& found = set.trials.at(trial);
  return tr("Run %1, trial %L2").arg(set.comparison.runs[found.run].summary.id).arg(found.trials);
}

QString TrialsModel::describe(const RunSet& set, int trial) {
  const PlottedTrial& found = set.trials.at(trial);
  QStringList lines = {titleOf(set, trial), kernelOf(set, found)};
  if (found.failure.empty()) {
    lines << tr("%1 GFLOPS").arg(Labels::number(found.gflops, 1));
  } else {
    lines << Labels::failure(found.failure) << toQString(found.detail).left(kLongestDetail);
  }
  return lines.join('\n');
}

TableModel::Cell TrialsModel::cell(int row, int column) const {
  const PlottedTrial& trial = set_->trials[rows_[row]];
  switch (column) {
    case Number:
      if (set_->comparison.runs.size() > 1) {
        return {QStringLiteral("%1: %L2").arg(set_->comparison.runs[trial.run].summary.id).arg(trial.trials)};
      }
      return {QLocale().toString(trial.trials)};
    case Kernel:
      return {kernelOf(*set_, trial)};
    default:
      return {
          .text = trial.failure.empty() ? Labels::number(trial.gflops, 1) : Labels::failure(trial.failure),
          .toolTip = describe(*set_, rows_[row]),
          .muted = !trial.failure.empty()};
  }
}

}  // namespace hone
