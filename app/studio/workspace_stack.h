#pragma once

#include <QList>
#include <QStackedWidget>

#include "views/common/workspace.h"

class QMenu;
class QTabBar;

namespace hone {

// The start page, and then the workspaces with their tabs and menus.
class WorkspaceStack : public QStackedWidget {
  Q_OBJECT

 public:
  struct Page {
    Workspace* workspace = nullptr;
    QAction* choose = nullptr;
    QMenu* menu = nullptr;  // Of its own actions; visible while it is the current page.
  };

  WorkspaceStack(Document& document, QWidget* startPage);

  QTabBar* tabs() const { return tabs_; }  // For the caller to place.
  const QList<Page>& pages() const { return pages_; }
  Workspace* current() const;  // Null on the start page.

  // `title` may have a mnemonic. The first page added is the one that shows a preview.
  void add(Workspace* workspace, const QString& title, const char* iconName);
  void switchTo(Workspace* workspace);

 private:
  void followDocument();
  void show(int page);

  Document& document_;
  QTabBar* tabs_;
  QList<Page> pages_;
};

}  // namespace hone
