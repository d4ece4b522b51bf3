#pragma once

#include <QMainWindow>

#include "app/studio/files.h"
#include "views/common/workspace.h"

class QLabel;
class QMenu;

namespace hone {

class Banner;
class WorkspaceStack;

// Joins the document to the workspaces, and holds the menus.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(std::filesystem::path worker = {});  // As in TuneOptions.
  ~MainWindow() override;

  void openFile(const QString& file) { files_.open(file); }  // A model or a project.
  Document& document() { return document_; }

  QMenu* createPopupMenu() override { return nullptr; }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void addWorkspaces();
  void addOutputDocks();
  QWidget* makeTopBar();
  void connectMessages();
  void updateActions();
  void showTitle();

  // In main_window_menus.cpp.
  void makeActions();
  void addMenus();
  void addFileMenu();
  void addViewMenu();
  void addThemeMenu(QMenu* view);
  void addLanguageMenu(QMenu* view);
  void addRunMenu();
  void addHelpMenu();

  Document document_;
  Files files_;
  bool changesSettled_ = false;
  bool isInCloseEvent_ = false;

  QAction* open_ = nullptr;
  QAction* reload_ = nullptr;
  QAction* close_ = nullptr;
  QAction* save_ = nullptr;
  QAction* saveAs_ = nullptr;
  QAction* settings_ = nullptr;
  QAction* mendSettings_ = nullptr;
  QAction* run_ = nullptr;
  QAction* measure_ = nullptr;
  QAction* precision_ = nullptr;
  QAction* export_ = nullptr;
  Banner* banner_;
  QLabel* modelName_;
  Dock* problems_ = nullptr;
  Dock* log_ = nullptr;
  QAction* showProblems_ = nullptr;
  QAction* showLog_ = nullptr;
  WorkspaceStack* workspaces_ = nullptr;
};

}  // namespace hone
