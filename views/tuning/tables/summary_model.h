#pragma once

#include <QCoreApplication>
#include <vector>

#include "views/common/table_model.h"

namespace hone {

struct Comparison;

// A row for each group of runs that differ only by seed. Cells hold the median, and their tool tips the
// range.
class SummaryModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(SummaryModel)

 public:
  enum ColumnId { Name, Runs, Latency, TuningTime, SecondsToNearBest, TrialsToNearBest, Rmse, Spearman };

  SummaryModel();
  void setComparison(const Comparison& comparison);

 private:
  int size() const override { return static_cast<int>(rows_.size()); }
  Cell cell(int row, int column) const override { return rows_[row][column]; }

  std::vector<std::vector<Cell>> rows_;
};

}  // namespace hone
