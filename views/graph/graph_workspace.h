#pragma once

#include "views/common/workspace.h"
#include "views/graph/panels/rewrite_list_model.h"
#include "views/graph/scene/comparison.h"
#include "views/graph/scene/image_export.h"

class QComboBox;
class QStackedWidget;

namespace hone {

class ComparisonView;
class Inspector;
class PassPanel;
class SearchBox;
class StepDiff;
class Table;

// The passes, and the graph before and after the chosen one.
class GraphWorkspace : public Workspace {
  Q_OBJECT

 public:
  explicit GraphWorkspace(Document& document);

  bool isDrawing() const { return layoutJob_.isRunning(); }

 private:
  // Following the document: graph_workspace.cpp.
  void showModel();
  void showSelection();
  void redraw();
  void showComparison(StepComparison comparison);
  void showDetails();
  void pickRewrite(int row);
  void pickNode(std::optional<NodeId> node);
  bool isCurrent() const;  // The drawing is of the document's model and step.

  // Commands: graph_commands.cpp.
  QWidget* makeToolBar();
  QAction* addCommand(const char* id, const QString& text, const QKeySequence& keys,
                      std::function<void()> run);
  QAction* addSwitch(const char* id, const QString& text, const QKeySequence& keys,
                     std::function<void(bool)> set);
  void updateCommands();
  void showAsText(bool asText);
  void showHeat(bool shown);
  void measureIfWanted();
  void offerFoldDepths();
  void setFolded(const std::string& scope, bool folded);
  void foldSelection();
  void activateSelection();
  void showMenu(const QPoint& screenPoint);
  void askToExport(ImageFormat format);
  void exportTo(const QString& file, ImageFormat format);

  // Cutting the model: cut_commands.cpp.
  void addCutCommands();
  void updateCutCommands();
  const Node& selectedNode() const;  // There must be one.
  std::optional<std::string> selectedTensor() const;

  ModelPtr model_;  // As the document draws it.
  int step_ = 0;
  std::optional<NodeId> node_;
  bool revealsNode_ = false;  // The node was chosen while its drawing was under way.
  Folding folding_;
  std::optional<std::set<NodeId>> drawnOnGpu_;
  bool wantsProfile_ = false;  // The heat overlay waits to start a measurement.
  Job layoutJob_;
  Job exportJob_;

  RewriteListModel rewrites_;
  PassPanel* passes_;
  Table* rewriteList_;
  ComparisonView* view_;
  StepDiff* text_;
  QStackedWidget* pages_;
  Inspector* inspector_;
  SearchBox* search_;
  QComboBox* foldDepth_;
  Dock* rewriteDock_ = nullptr;
  QAction* heat_ = nullptr;
  QAction* fold_ = nullptr;
  QAction* unfold_ = nullptr;
  QAction* openKernel_ = nullptr;
  QAction* cut_ = nullptr;
  QAction* addOutput_ = nullptr;
  QAction* restoreOutputs_ = nullptr;
  QAction* makeInput_ = nullptr;
  QAction* restoreInputs_ = nullptr;
  QList<QAction*> exports_;
};

}  // namespace hone
