#pragma once

#include <QCoreApplication>
#include <memory>

#include "views/common/table_model.h"
#include "views/tuning/run_set.h"

namespace hone {

// The trials of one task, or of all. It sorts by itself, since a proxy would take too long over this many.
class TrialsModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(TrialsModel)

 public:
  enum ColumnId { Number, Kernel, Result };

  TrialsModel();

  // Given the same set and task again, it adds the trials that are new, at the end.
  void setTrials(std::shared_ptr<const RunSet> set, std::optional<int> task);
  void sort(int column, Qt::SortOrder order) override;
  int trialAt(int row) const { return rows_.at(row); }  // Its position in RunSet::trials.

  static QString titleOf(const RunSet& set, int trial);  // "Run 2, trial 17"
  static QString describe(const RunSet& set, int trial);

 private:
  int size() const override { return static_cast<int>(rows_.size()); }
  Cell cell(int row, int column) const override;
  std::vector<int> takeNewTrials();
  void sortRows();

  std::shared_ptr<const RunSet> set_;
  std::optional<int> task_;
  std::vector<int> rows_;
  int seen_ = 0;
  int sortColumn_ = Number;
  Qt::SortOrder sortOrder_ = Qt::AscendingOrder;
};

}  // namespace hone
