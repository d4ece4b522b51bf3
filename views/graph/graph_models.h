#pragma once

#include <QCoreApplication>
#include <string_view>

#include "driver/model.h"
#include "views/common/table_model.h"
#include "views/common/workspace.h"

namespace hone {

// A row for each step of the pipeline.
class PassListModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(PassListModel)

 public:
  enum ColumnId { Title, Nodes, Time };

  PassListModel();
  void setModel(ModelPtr model);

  // A pass that the window does not know goes by its id.
  static QString titleOf(std::string_view pass);

 private:
  int size() const override { return static_cast<int>(nodeCounts_.size()); }
  Cell cell(int row, int column) const override;

  ModelPtr model_;
  std::vector<int> nodeCounts_;  // Without constants, which are not drawn as nodes.
};

// A row for each rewrite of one step.
class RewriteListModel : public TableModel {
  Q_DECLARE_TR_FUNCTIONS(RewriteListModel)

 public:
  enum ColumnId { Rule, Subject };

  RewriteListModel();
  void setStep(ModelPtr model, int step);

 private:
  int size() const override;
  Cell cell(int row, int column) const override;

  ModelPtr model_;
  int step_ = 0;
};

}  // namespace hone
