#pragma once

#include <QWidget>

#include "views/common/document.h"
#include "views/tuning/tables/runs_model.h"

namespace hone {

class Table;

// The runs in the document's records, and what can be done to them.
class RunsPanel : public QWidget {
  Q_OBJECT

 public:
  explicit RunsPanel(Document& document);

  std::vector<int64_t> selectedRuns() const;  // Oldest first.
  void select(const std::vector<int64_t>& runs);
  void update(const RunSummary& run);

  QAction* resumeAction() const { return resume_; }
  QAction* renameAction() const { return rename_; }
  QAction* deleteAction() const { return delete_; }

 signals:
  void selectionChanged();  // Also when the selected runs' records may have changed.
  void resumeRequested(const hone::RunSummary& run);

 private:
  void reload();
  void setRuns(std::vector<RunSummary> runs);
  const RunSummary* onlySelected() const;
  void updateActions();
  void askForName();
  void askToDelete();
  void edit(std::function<void(const std::filesystem::path& database)> change);

  Document& document_;
  RunsModel runs_;
  Table* table_;
  QAction* resume_;
  QAction* rename_;
  QAction* delete_;
  QAction* useAlone_;
  QString file_;  // That the list is of.
  bool selecting_ = false;
  Job listJob_;
  Job editJob_;
};

}  // namespace hone
