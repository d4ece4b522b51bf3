#include "views/kernels/task_table_model.h"

#include <QLocale>

#include "driver/inspect/profile.h"
#include "graph/control.h"
#include "views/common/text.h"

namespace hone {

TaskTableModel::TaskTableModel()
    : TableModel({{"#", true},
                  {tr("Kernel")},
                  {tr("Output")},
                  {tr("Uses"), true},
                  {tr("FLOPs"), true},
                  {tr("Time"), true},
                  {tr("Share"), true},
                  {tr("GFLOPS"), true},
                  {tr("Of peak"), true},
                  {tr("Schedule")}}) {}

void TaskTableModel::setModel(ModelPtr model) {
  beginResetModel();
  model_ = std::move(model);
  schedules_.clear();
  profile_ = nullptr;
  endResetModel();
}

void TaskTableModel::setSchedules(std::vector<ChosenSchedule> schedules) {
  schedules_ = std::move(schedules);
  announceChange(Tuned, Tuned);
}

void TaskTableModel::setDrafted(std::set<std::string> tasks) {
  if (tasks != drafted_) {
    drafted_ = std::move(tasks);
    announceChange(Name, Name);
  }
}

void TaskTableModel::setTimes(std::shared_ptr<const Profile> profile,
                              const std::optional<MachinePeaks>& peaks) {
  profile_ = std::move(profile);
  peaks_ = peaks;
  announceChange(Time, OfPeak);
}

void TaskTableModel::announceChange(int firstColumn, int lastColumn) {
  if (size() > 0) {
    emit dataChanged(index(0, firstColumn), index(size() - 1, lastColumn));
  }
}

const ChosenSchedule* TaskTableModel::scheduleOf(int task) const {
  return task >= 0 && task < std::ssize(schedules_) ? &schedules_[task] : nullptr;
}

TableModel::Cell TaskTableModel::cell(int row, int column) const {
  const Task& task = model_->tasks[row];
  switch (column) {
    case Number:
      return {.text = QLocale().toString(row + 1), .sortKey = row, .muted = true};
    case Name:
      return {.text = toQString(task.name) + (drafted_.contains(task.name) ? "*" : ""),
              .toolTip = tr("%1\nFirst used by %2")
                             .arg(toQString(task.name),
                                  toQString(graphHolding(model_->finalGraph(), task.nodes.front())
                                                ->node(task.nodes.front())
                                                .name))};
    case Output: {
      const TensorType type = task.kernel->output().type();
      return {formatShape(type), static_cast<qint64>(type.byteCount())};
    }
    case Uses:
      return {QLocale().toString(task.nodes.size()), static_cast<qint64>(task.nodes.size())};
    case Flops:
      return {formatFlops(task.flops), task.flops, tr("Floating-point operations in one use")};
    case Tuned:
      return scheduleCell(row);
    default:
      return measuredCell(row, column);
  }
}

TableModel::Cell TaskTableModel::measuredCell(int row, int column) const {
  if (!profile_ || (column == OfPeak && !peaks_)) {
    return {QStringLiteral("–"), -1.0, tr("Not measured yet"), true};
  }
  const TaskProfile& task = profile_->tasks.at(row);
  const auto percent = [](double fraction) { return tr("%L1%").arg(100 * fraction, 0, 'f', 1); };
  switch (column) {
    case Time:
      return {formatDuration(task.seconds), task.seconds, tr("Of all its uses in one run of the model")};
    case Share:
      return {percent(task.share), task.share, tr("Of the time in all kernels")};
    case Gflops:
      return {QLocale().toString(task.gflops(), 'f', 1), task.gflops()};
    default: {
      const double peak = peaks_->flopsPerSecond * 1e-9;
      return {percent(task.gflops() / peak), task.gflops() / peak,
              tr("Of this machine's measured %L1 GFLOPS.\nOperations count as written, so a Winograd "
                 "schedule can pass 100%.")
                  .arg(peak, 0, 'f', 1)};
    }
  }
}

TableModel::Cell TaskTableModel::scheduleCell(int row) const {
  const ChosenSchedule* chosen = scheduleOf(row);
  if (chosen == nullptr) {
    return {};
  }
  if (chosen->source == ScheduleSource::User) {
    return {.text = tr("Kept"), .toolTip = tr("Your own schedule")};
  }
  if (chosen->source == ScheduleSource::Predicted) {
    return {.text = tr("Predicted"),
            .toolTip = tr("Run %1: the cost model's choice, never measured").arg(chosen->run)};
  }
  if (!chosen->tuned) {
    return {.text = tr("Default"), .muted = true};
  }
  if (chosen->source == ScheduleSource::DefaultWon) {
    return {.text = tr("Default won"), .toolTip = tr("Nothing beat the default schedule")};
  }
  return {.text = tr("Tuned"),
          .toolTip = tr("Run %1: %L2× the default's speed").arg(chosen->run).arg(chosen->speedup, 0, 'f', 2)};
}

}  // namespace hone
