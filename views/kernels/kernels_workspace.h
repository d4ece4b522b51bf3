#pragma once

#include <QSortFilterProxyModel>
#include <optional>

#include "driver/listing.h"
#include "views/common/workspace.h"
#include "views/kernels/task_table_model.h"

class QComboBox;

namespace hone {

class CodeView;
class Panel;
class Table;

// The model's kernels, and the chosen one at each level from tensor expression to assembly.
class KernelsWorkspace : public Workspace {
  Q_OBJECT

 public:
  explicit KernelsWorkspace(Document& document);

  void setModel(const ModelPtr& model);
  void setSchedules(const std::vector<ChosenSchedule>& schedules, const Target& target);
  void selectTask(int task);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* makeCodePanes();
  int currentTask() const;
  void refreshListing();
  void clearListing(const QString& message);
  void showListing(KernelListing listing);
  void showLoops();
  void showMachineCode();

  struct Subject {
    int task = 0;
    Schedule schedule;

    bool operator==(const Subject& other) const = default;
  };

  ModelPtr model_;
  Target target_;
  std::optional<Subject> subject_;  // What is listed, or is being listed.
  std::optional<KernelListing> listing_;
  Job listingJob_;

  TaskTableModel tasks_;
  QSortFilterProxyModel sortedTasks_;
  Table* table_ = nullptr;
  CodeView* expression_;
  CodeView* schedule_;
  CodeView* loops_;
  CodeView* machineCode_;
  QComboBox* loopStage_;
  QComboBox* machineStage_;
  Panel* schedulePanel_;
};

}  // namespace hone
