#include "views/kernels/task_table_model.h"

#include <QLocale>

#include "views/common/text.h"

namespace hone {
namespace {

double totalFlops(const Task& task) { return task.flops * static_cast<double>(task.nodes.size()); }

}  // namespace

TaskTableModel::TaskTableModel()
    : TableModel({{tr("#"), true},
                  {tr("Kernel")},
                  {tr("Output")},
                  {tr("Uses"), true},
                  {tr("FLOPs"), true},
                  {tr("Share"), true},
                  {tr("Schedule")}}) {}

void TaskTableModel::setModel(ModelPtr model) {
  beginResetModel();
  model_ = std::move(model);
  schedules_.clear();
  modelFlops_ = 0;
  for (const Task& task : model_->tasks) {
    modelFlops_ += totalFlops(task);
  }
  endResetModel();
}

void TaskTableModel::setSchedules(std::vector<ChosenSchedule> schedules) {
  schedules_ = std::move(schedules);
  if (size() > 0) {
    emit dataChanged(index(0, Tuned), index(size() - 1, Tuned));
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
      return {.text = toQString(task.name),
              .toolTip = tr("%1\nFirst used by %2")
                             .arg(toQString(task.name),
                                  toQString(model_->finalGraph().node(task.nodes.front()).name))};
    case Output: {
      const TensorType type = task.kernel->output().type();
      return {toQString(toText(type)), static_cast<qint64>(type.byteCount())};
    }
    case Uses:
      return {QLocale().toString(task.nodes.size()), static_cast<qint64>(task.nodes.size())};
    case Flops:
      return {formatFlops(task.flops), task.flops, tr("Floating-point operations in one use")};
    case Share: {
      const double percent = modelFlops_ > 0 ? 100 * totalFlops(task) / modelFlops_ : 0;
      return {tr("%L1%").arg(percent, 0, 'f', 1), percent, tr("Of the model's FLOPs, over all uses")};
    }
    default: {
      const ChosenSchedule* chosen = scheduleOf(row);
      if (chosen == nullptr) {
        return {};
      }
      return {.text = chosen->tuned ? tr("Tuned") : tr("Default"), .muted = !chosen->tuned};
    }
  }
}

}  // namespace hone
