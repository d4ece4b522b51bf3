#pragma once

#include <QList>
#include <QStackedWidget>

#include "views/common/workspace.h"

class QMenu;
class QMenuBar;
class QTabBar;

namespace hone {

// The start page, and then the workspaces with their tabs and menus.
class WorkspaceStack : public QStackedWidget {
  Q_OBJECT

 public:
  explicit WorkspaceStack(QWidget* startPage);

  QTabBar* tabs() const { return tabs_; }  // For the caller to place.

  // Adds a tab, an entry in `viewMenu`, and a menu of the workspace's actions. `title` may have a mnemonic.
  void add(Workspace* workspace, const QString& title, QMenu* viewMenu, QMenuBar* menuBar);
  void setModel(const ModelPtr& model);
  void switchTo(Workspace* workspace);

 signals:
  void failed(const QString& headline, const hone::Problem& problem);

 private:
  QTabBar* tabs_;
  QList<Workspace*> workspaces_;
  QList<QAction*> needingModel_;
};

}  // namespace hone
