#pragma once

#include <QMainWindow>

#include "app/studio/document.h"

class QLabel;
class QMenu;

namespace hone {

class Banner;
class GraphWorkspace;
class KernelsWorkspace;
class TuningWorkspace;
class WorkspaceStack;

// Joins the document to the workspaces, and holds the menus and dialogs.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(std::filesystem::path worker = {});  // As in TuneOptions.

  void openFile(const QString& file);
  Document& document() { return document_; }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void addCentralWidget();
  void addMenus();
  QWidget* makeTopBar();
  void addStatusBar();
  void connectDocument();
  void connectWorkspaces();
  void fillRecentMenu(QMenu* menu);
  void updateActions();

  void open(const OpenRequest& request);
  void askForModel();
  void askForInputShapes(const OpenRequest& request);
  void askForLibrary();
  void showAbout();

  void showModel();
  void showOpenProblem(const Problem& problem);
  void showExportReport(const CompileReport& report);

  Document document_;
  OpenRequest shapesToMend_;

  QAction* open_;
  QAction* reload_;
  QAction* editShapes_;
  QAction* mendShapes_;
  QAction* export_;
  Banner* banner_;
  QLabel* modelName_;
  QLabel* modelSummary_;
  GraphWorkspace* graph_;
  KernelsWorkspace* kernels_;
  TuningWorkspace* tuning_;
  WorkspaceStack* workspaces_ = nullptr;
};

}  // namespace hone
