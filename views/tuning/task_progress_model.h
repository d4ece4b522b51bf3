#pragma once

#include <QCoreApplication>
#include <span>
#include <vector>

#include "driver/tune.h"
#include "views/common/table_model.h"
#include "views/common/workspace.h"

namespace hone {

// How one tuning run has spent its trials: a row for each task.
class TaskProgressModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(TaskProgressModel)

 public:
  enum ColumnId { Name, Trials, BestGflops };

  TaskProgressModel();
  void restart(ModelPtr model);
  void addTrials(std::span<const TrialEvent> trials);

 private:
  struct Row {
    int trials = 0;
    double bestGflops = 0;
  };

  int size() const override { return static_cast<int>(rows_.size()); }
  Cell cell(int row, int column) const override;

  ModelPtr model_;
  std::vector<Row> rows_;
};

}  // namespace hone
