#include "app/studio/main_window.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDropEvent>
#include <QFileInfo>
#include <QLabel>
#include <QMimeData>
#include <QScopedValueRollback>
#include <QScreen>
#include <QSettings>
#include <QTabBar>
#include <QToolButton>

#include "app/studio/banner.h"
#include "app/studio/log_dock.h"
#include "app/studio/problems_dock.h"
#include "app/studio/start_page.h"
#include "app/studio/status_bar.h"
#include "app/studio/workspace_stack.h"
#include "views/common/settings.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/graph/graph_workspace.h"
#include "views/kernels/kernels_workspace.h"
#include "views/tuning/tuning_workspace.h"

namespace hone {
namespace {

constexpr QSize kFirstSize(1366, 740);
constexpr int kOutputHeight = 150;

QString droppedFile(const QDropEvent& event) {
  const QList<QUrl> urls = event.mimeData()->urls();
  return urls.size() == 1 ? urls[0].toLocalFile() : QString();
}

// Checked while the dock is in view, which a dock behind another's tab is not.
QAction* makeToggle(Dock* dock, const char* id, const QString& text, const QKeySequence& keys) {
  QAction* action = makeAction(dock, id, text, keys);
  action->setCheckable(true);
  QObject::connect(dock, &Dock::visibilityChanged, action, &QAction::setChecked);
  QObject::connect(action, &QAction::triggered, dock, [dock](bool wanted) {
    if (wanted) {
      dock->reveal();
      dock->widget()->setFocus();
    } else {
      dock->hide();
    }
  });
  return action;
}

}  // namespace

MainWindow::MainWindow(std::filesystem::path worker)
    : document_(std::move(worker)),
      files_(document_, this),
      banner_(new Banner),
      modelName_(makeLabel({}, "heading")) {
  setAcceptDrops(true);
  makeActions();
  addWorkspaces();
  addOutputDocks();
  addMenus();
  setStatusBar(new StatusBar(document_, showProblems_, showLog_));
  connectMessages();
  connect(&document_, &Document::activityChanged, this, &MainWindow::updateActions);
  connect(&files_, &Files::projectChanged, this, &MainWindow::showTitle);
  updateActions();
  showTitle();

  const QSettings settings = openSettings();
  restoreState(settings.value("layouts/window").toByteArray());
  if (!restoreGeometry(settings.value("geometry").toByteArray())) {
    resize(kFirstSize);
  }
}

// Children would otherwise outlive the document, which is a member.
MainWindow::~MainWindow() {
  document_.cancelJobs();
  document_.disconnect();
  while (auto* dialog = findChild<QDialog*>()) {
    delete dialog;
  }
  delete takeCentralWidget();
}

void MainWindow::addWorkspaces() {
  auto* startPage = new StartPage(open_);
  connect(startPage, &StartPage::fileChosen, &files_, &Files::open);
  workspaces_ = new WorkspaceStack(document_, startPage);

  // The page comes forward before it hears of a request, so that it has its size when it answers.
  const auto raiseOn = [this](auto request, int page) {
    connect(&document_.selection(), request, this,
            [this, page] { workspaces_->switchTo(workspaces_->pages()[page].workspace); });
  };
  raiseOn(&LinkedSelection::nodeRequested, 0);
  raiseOn(&LinkedSelection::taskRequested, 1);
  raiseOn(&LinkedSelection::scheduleRequested, 1);
  raiseOn(&LinkedSelection::templateTuningRequested, 2);
  workspaces_->add(new GraphWorkspace(document_), tr("&Graph"), "graph");
  workspaces_->add(new KernelsWorkspace(document_), tr("&Kernels"), "kernels");
  workspaces_->add(new TuningWorkspace(document_), tr("&Tuning"), "tuning");

  setCentralWidget(new QWidget);
  auto* column = new QVBoxLayout(centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makeTopBar());
  column->addWidget(banner_);
  column->addWidget(workspaces_, 1);
}

void MainWindow::addOutputDocks() {
  problems_ = makeProblemsDock(document_);
  log_ = makeLogDock(document_);
  for (Dock* dock : {problems_, log_}) {
    addDockWidget(Qt::BottomDockWidgetArea, dock);
    resizeDocks({dock}, {kOutputHeight}, Qt::Vertical);
    dock->hide();
  }
  resizeDocks({problems_, log_}, {kFirstSize.width() / 2, kFirstSize.width() / 2}, Qt::Horizontal);
  showProblems_ = makeToggle(problems_, "showProblems", tr("Pro&blems"), Qt::CTRL | Qt::SHIFT | Qt::Key_M);
  showLog_ = makeToggle(log_, "showLog", tr("L&og"), Qt::CTRL | Qt::SHIFT | Qt::Key_L);
}

QWidget* MainWindow::makeTopBar() {
  modelName_->setObjectName("modelName");
  modelName_->setAlignment(Qt::AlignCenter);
  modelName_->setMinimumWidth(1);

  auto* bar = new QFrame;
  setRole(bar, "bar");
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(4, 0, 8, 0);
  row->setSpacing(4);
  row->addWidget(workspaces_->tabs());
  row->addWidget(modelName_, 1);
  for (QAction* action : {open_, settings_, run_}) {
    QToolButton* button = makeButton(action);
    button->setAutoRaise(true);
    row->addWidget(button);
  }
  QToolButton* exportButton = makeButton(export_, "primary");
  exportButton->setToolButtonStyle(Qt::ToolButtonTextOnly);
  row->addWidget(exportButton);
  return bar;
}

void MainWindow::connectMessages() {
  connect(&document_.messages(), &Messages::announced, banner_, &Banner::showSuccess);
  connect(&document_.messages(), &Messages::reported, this, [this](const Finding& finding) {
    if (finding.severity == Finding::Severity::Error) {
      banner_->showProblem(finding.headline, finding.problem);
    }
  });
  connect(&document_.openJob(), &Job::stateChanged, this, [this] {
    if (document_.openJob().isRunning()) {
      banner_->hide();
    }
  });
  connect(&files_, &Files::openFailed, this,
          [this](const QString& headline, const Problem& problem, bool settingsMayHelp) {
            document_.messages().report(headline, problem);
            banner_->showProblem(headline, problem, settingsMayHelp ? mendSettings_ : nullptr);
          });
  connect(&files_, &Files::changedOnDisk, this, [this](const QString& file) {
    banner_->showNotice(tr("%1 has changed on disk").arg(QFileInfo(file).fileName()),
                        tr("Reloading keeps the tuning records, and stops any running job."), reload_);
  });
}

void MainWindow::updateActions() {
  for (QAction* action : {reload_, close_}) {
    action->setEnabled(!document_.file().isEmpty());
  }
  for (QAction* action : {save_, saveAs_, settings_}) {
    action->setEnabled(document_.isReady());
  }
  for (QAction* action : {run_, precision_, export_}) {
    action->setEnabled(document_.canStartTiming());
  }
  measure_->setEnabled(document_.profiler().canMeasure());
}

void MainWindow::showTitle() {
  const QString model = QFileInfo(document_.file()).fileName();
  const QString project = QFileInfo(files_.projectFile()).fileName();
  const QString mark = files_.isModified() ? "*" : "";
  const QString name = project.isEmpty() ? model + mark : project + mark + "  ·  " + model;
  setWindowTitle(name.isEmpty() ? QStringLiteral("Hone") : name + " — Hone");
  modelName_->setText(name);
  modelName_->setToolTip(name.isEmpty() ? QString() : plainToolTip(document_.file()));
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!droppedFile(*event).isEmpty()) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
  }
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);  // A file manager would take a move as leave to delete the file.
  event->accept();
  openFile(droppedFile(*event));
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!changesSettled_) {
    const QScopedValueRollback closing(isInCloseEvent_, true);
    files_.settleChanges(TrackedJob::LostWith::Window, [this] {
      changesSettled_ = true;
      if (!isInCloseEvent_) {
        close();
      }
    });
  }
  if (!changesSettled_) {
    event->ignore();
    return;
  }
  QSettings settings = openSettings();
  settings.setValue("geometry", saveGeometry());
  settings.setValue("layouts/window", saveState());
  for (const WorkspaceStack::Page& page : workspaces_->pages()) {
    page.workspace->saveLayout();
  }
  document_.cancelJobs();
}

}  // namespace hone
