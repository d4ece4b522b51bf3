#pragma once

#include "views/common/table_model.h"
#include "views/run/model_runner.h"

namespace hone {

// One row for each output of a run.
class OutputsModel : public TableModel {
  Q_OBJECT

 public:
  enum ColumnId : uint8_t { Name, Shape, Check, Values };

  OutputsModel();

  void setResult(RunResult result);

 protected:
  int size() const override { return static_cast<int>(result_.outputs.size()); }
  Cell cell(int row, int column) const override;

 private:
  Cell checkCell(int row) const;

  RunResult result_;
};

}  // namespace hone
