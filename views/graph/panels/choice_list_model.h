#pragma once

#include <QCoreApplication>
#include <vector>

#include "driver/compile/recorded_choices.h"
#include "driver/model/choices.h"
#include "views/common/table_model.h"

namespace hone {

// The sites at which the passes had a choice, with their answers and their alternatives' times.
class ChoiceListModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(ChoiceListModel)

 public:
  enum ColumnId : uint8_t { Site, Answer, Time, Other, OtherTime };

  struct Row {
    ModelChoice choice;
    QString layer;

    const std::string& otherAnswer() const;  // The next of its alternatives.
  };

  ChoiceListModel();

  static std::vector<Row> rowsOf(const Model& model);  // For any thread.
  void setRows(std::vector<Row> rows);
  void setTimes(ChoiceRecords times);
  const Row& at(int row) const { return rows_.at(row); }

 protected:
  int size() const override { return static_cast<int>(rows_.size()); }
  Cell cell(int row, int column) const override;

 private:
  Cell answerCell(const ModelChoice& choice) const;
  Cell timeCell(const ModelChoice& choice, const std::string& answer) const;

  std::vector<Row> rows_;
  ChoiceRecords times_;
};

}  // namespace hone
