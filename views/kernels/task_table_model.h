#pragma once

#include <QCoreApplication>
#include <vector>

#include "driver/compile.h"
#include "views/common/table_model.h"
#include "views/common/workspace.h"

namespace hone {

// A row for each of a model's distinct kernels.
class TaskTableModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(TaskTableModel)

 public:
  enum ColumnId { Number, Name, Output, Uses, Flops, Share, Tuned };

  TaskTableModel();
  void setModel(ModelPtr model);
  void setSchedules(std::vector<ChosenSchedule> schedules);  // One for each task.
  const ChosenSchedule* scheduleOf(int task) const;          // Null until they are set.

 private:
  int size() const override { return model_ ? static_cast<int>(model_->tasks.size()) : 0; }
  Cell cell(int row, int column) const override;

  ModelPtr model_;
  std::vector<ChosenSchedule> schedules_;
  double modelFlops_ = 0;
};

}  // namespace hone
