#include "app/studio/workspace_stack.h"

#include <QMenuBar>
#include <QTabBar>

#include "views/common/widgets.h"

namespace hone {

WorkspaceStack::WorkspaceStack(QWidget* startPage) : tabs_(new QTabBar) {
  addWidget(startPage);
  tabs_->setObjectName("workspaceTabs");
  tabs_->setDrawBase(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->setFocusPolicy(Qt::NoFocus);
  tabs_->setEnabled(false);
  setRole(tabs_, "workspaces");
  connect(tabs_, &QTabBar::currentChanged, this, [this](int tab) {
    if (tabs_->isEnabled()) {
      switchTo(workspaces_[tab]);
    }
  });
}

void WorkspaceStack::add(Workspace* workspace, const QString& title, QMenu* viewMenu, QMenuBar* menuBar) {
  workspaces_ << workspace;
  addWidget(workspace);
  connect(workspace, &Workspace::failed, this, &WorkspaceStack::failed);

  QAction* choose =
      viewMenu->addAction(title, QKeySequence(QStringLiteral("Ctrl+%1").arg(workspaces_.size())));
  tabs_->addTab(choose->iconText());
  QMenu* menu = menuBar->addMenu(title);
  menu->addActions(workspace->actions());
  // An action's effect should be seen, whichever page its shortcut was pressed on.
  for (QAction* action : workspace->actions() + QList{choose}) {
    connect(action, &QAction::triggered, this, [this, workspace] { switchTo(workspace); });
  }
  for (QAction* action : {choose, menu->menuAction()}) {
    action->setEnabled(false);
    needingModel_ << action;
  }
}

void WorkspaceStack::setModel(const ModelPtr& model) {
  for (Workspace* workspace : workspaces_) {
    workspace->setModel(model);
  }
  for (QAction* action : needingModel_) {
    action->setEnabled(true);
  }
  tabs_->setEnabled(true);
  switchTo(workspaces_[tabs_->currentIndex()]);
}

void WorkspaceStack::switchTo(Workspace* workspace) {
  if (currentWidget() != workspace) {
    setCurrentWidget(workspace);
    tabs_->setCurrentIndex(static_cast<int>(workspaces_.indexOf(workspace)));
    workspace->setFocus();
  }
}

}  // namespace hone
