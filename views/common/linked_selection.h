#pragma once

#include <QObject>
#include <optional>

#include "driver/model/model.h"

namespace hone {

class Document;

// What all views point at. A node brings its task with it, and a task one of its nodes.
class LinkedSelection : public QObject {
  Q_OBJECT

 public:
  explicit LinkedSelection(const Document& document) : document_(document) {}

  int step() const { return selected_.step; }  // Position in Model::steps.
  std::optional<NodeId> node() const { return selected_.node; }
  std::optional<int> task() const { return selected_.task; }  // Position in Model::tasks.

  void selectStep(int step);
  void selectNode(std::optional<NodeId> node);  // Of any step.
  void selectTask(std::optional<int> task);
  std::optional<int> taskOf(NodeId node) const;  // The task that ends up doing the node's work.

  // Requests between views. Each selects its subject, and the window brings the answering workspace forward.
  void showNode(NodeId node);
  void showTask(int task);
  void openSchedule(int task, const QString& schedule, const QString& title);  // As in "Run 2, trial 17".
  void tuneTemplate(int task, const QString& scheduleTemplate);

  // For the document, when its model is replaced. It signals the change once views know of the new model.
  void clearQuietly() { selected_ = {}; }
  void carryOverQuietly(const Model* earlier);

 signals:
  void changed();
  void nodeRequested(int node);
  void taskRequested(int task);
  void scheduleRequested(int task, const QString& schedule, const QString& title);
  void templateTuningRequested(int task, const QString& scheduleTemplate);

 private:
  struct Selected {
    int step = 0;
    std::optional<NodeId> node;
    std::optional<int> task;

    bool operator==(const Selected& other) const = default;
  };

  void select(const Selected& wanted);

  const Document& document_;
  Selected selected_;
};

}  // namespace hone
