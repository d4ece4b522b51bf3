#pragma once

#include <QCoreApplication>
#include <optional>
#include <vector>

#include "views/common/table_model.h"

namespace hone {

struct RunSet;

// How runs have spent their trials: a row for the whole model, then one for each task.
class BudgetModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(BudgetModel)

 public:
  enum ColumnId { Name, Trials, Gflops, Gain };

  BudgetModel();

  void setRuns(const RunSet& set);
  double shareOf(int row) const;  // Its trials, over those of the task that has most; 0 for the whole model.

  static int rowOf(std::optional<int> task) { return task.value_or(-1) + 1; }
  static std::optional<int> taskAt(int row) { return row > 0 ? std::optional(row - 1) : std::nullopt; }

 private:
  struct Row {
    QString name;
    double flops = 0;
    int trials = 0;
    std::optional<double> defaultSeconds;
    std::optional<double> bestSeconds;
  };

  int size() const override { return static_cast<int>(rows_.size()); }
  Cell cell(int row, int column) const override;

  std::vector<Row> rows_;
  int mostTrials_ = 1;
};

}  // namespace hone
