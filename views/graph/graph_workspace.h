#pragma once

#include <optional>

#include "views/common/workspace.h"
#include "views/graph/comparison.h"
#include "views/graph/graph_models.h"

class QSplitter;

namespace hone {

class GraphCanvas;
class Inspector;
class Panel;
class Table;

// The passes, and the graph before and after the chosen one.
class GraphWorkspace : public Workspace {
  Q_OBJECT

 public:
  explicit GraphWorkspace(Document& document);

  void setModel(const ModelPtr& model);

 signals:
  void taskActivated(int task);

 private:
  void addActions();
  void connectCanvas(GraphCanvas* canvas);
  void stepBy(int steps);
  void showStep(int step);
  void showComparison(StepComparison comparison);
  void showRewrite(int row);
  void selectNode(const GraphCanvas* side, NodeId node);
  void clearSelection();
  void activateNode(const GraphCanvas* side, NodeId node);
  void revealSelection();
  void keepTogether(const GraphCanvas* leader);
  void fitGraph();
  int stepOf(const GraphCanvas* side) const { return side == before_ ? step_ - 1 : step_; }

  ModelPtr model_;
  int step_ = 0;
  std::optional<NodeId> followed_;  // The node that the user picked, which stays in view from pass to pass.
  Correspondence heights_;
  Job layoutJob_;

  PassListModel passes_;
  RewriteListModel rewrites_;
  Table* passList_;
  Table* rewriteList_;
  GraphCanvas* before_;
  GraphCanvas* after_;
  Inspector* inspector_;
  Panel* rewritePanel_;
  Panel* beforePanel_;
  Panel* afterPanel_;
  QSplitter* sides_ = nullptr;
};

}  // namespace hone
