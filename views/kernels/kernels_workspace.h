#pragma once

#include <optional>

#include "views/common/workspace.h"
#include "views/kernels/kernel_lister.h"

namespace hone {

class CodePane;
class CodeView;
class FindBar;
class KernelOverview;
class LoopPanel;
class SchedulePanel;

// The model's kernels, and the chosen one at each level from tensor expression to assembly. Picking a line
// at one level marks its kin at the others, and selects its node.
class KernelsWorkspace : public Workspace {
  Q_OBJECT

 public:
  explicit KernelsWorkspace(Document& document);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void arrangeDocks();
  void sizeDocks();
  void addCommands();
  void followDocument();
  void followLister();
  QList<CodePane*> panes() const;
  Dock* dockOf(const QWidget* widget) const;
  void setEnlarged(bool enlarged);

  void followSelection();
  void showKernel(std::optional<int> task, std::optional<NodeId> kernelNode);
  void refreshListings();
  void clearListings(const QString& message);

  void markKin(const LineOrigin& chosen, const CodePane* source);
  void markSelectedNode();
  void selectNodeOf(const LineOrigin& origin);

  struct Subject {
    QString schedule;
    std::string target;

    bool operator==(const Subject& other) const = default;
  };

  std::optional<int> task_;  // It stays while the document's selection has none.
  std::optional<NodeId> kernelNode_;
  std::optional<NodeId> markedNode_;
  std::optional<Subject> subject_;  // What is listed, or is being listed.
  std::vector<FusedOperator> operators_;
  QByteArray layoutBeforeEnlarging_;
  bool wasShown_ = false;
  KernelLister lister_;
  Job expressionJob_;

  KernelOverview* overview_;
  CodeView* expression_;
  SchedulePanel* schedule_;
  LoopPanel* loops_;
  CodeView* llvmIr_;
  CodeView* assembly_;
  FindBar* findBar_ = nullptr;
  QAction* compare_;
  QAction* showInGraph_;
  QAction* enlarge_;
};

}  // namespace hone
