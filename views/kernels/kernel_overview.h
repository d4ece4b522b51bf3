#pragma once

#include <QSortFilterProxyModel>

#include "views/kernels/kernel_times.h"
#include "views/kernels/task_table_model.h"

class QAction;

namespace hone {

class MemoryChart;
class RooflineChart;
class Table;

// The views of all of a model's kernels at once. Whoever places the widgets owns them.
class KernelOverview : public QObject {
  Q_OBJECT

 public:
  explicit KernelOverview(Document& document);

  Table* table() const { return table_; }
  RooflineChart* roofline() const { return roofline_; }
  MemoryChart* memory() const { return memory_; }
  QAction* measureAction() const { return measure_; }
  QList<QAction*> commands() const { return {measure_, previous_, next_}; }

  void setWatched(bool watched);
  void setCurrent(std::optional<int> task, std::optional<NodeId> kernelNode);

 signals:
  void titleChanged(const QString& title);

 private:
  void showModel();
  void showTimes();
  void moveBy(int rows);

  Document& document_;
  KernelTimes times_;
  TaskTableModel tasks_;
  QSortFilterProxyModel sortedTasks_;
  std::optional<int> task_;
  bool following_ = false;  // The table is being moved by the selection, and not by the user.
  Table* table_;
  RooflineChart* roofline_;
  MemoryChart* memory_;
  QAction* measure_;
  QAction* previous_;
  QAction* next_;
};

}  // namespace hone
