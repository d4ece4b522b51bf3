#pragma once

#include <QCoreApplication>
#include <optional>
#include <vector>

#include "store/rows.h"
#include "views/common/table_model.h"

namespace hone {

// A database's runs, the newest first.
class RunsModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(RunsModel)

 public:
  enum ColumnId { Number, Name, Trials, State };

  RunsModel();

  void setRuns(std::vector<RunSummary> oldestFirst);
  void update(const RunSummary& run);  // Adds it if it is new.
  void setExportedRun(std::optional<int64_t> run);

  const RunSummary& at(int row) const { return runs_.at(row); }
  std::optional<int> rowOf(int64_t run) const;

 private:
  int size() const override { return static_cast<int>(runs_.size()); }
  Cell cell(int row, int column) const override;
  QString describe(const RunSummary& run) const;

  std::vector<RunSummary> runs_;
  std::optional<int64_t> exported_;
};

}  // namespace hone
