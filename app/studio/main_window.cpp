#include "app/studio/main_window.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDropEvent>
#include <QFileDialog>
#include <QLabel>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QStatusBar>
#include <QTabBar>
#include <QToolButton>

#include "app/studio/banner.h"
#include "app/studio/input_shapes_dialog.h"
#include "app/studio/job_indicator.h"
#include "app/studio/logo.h"
#include "app/studio/start_page.h"
#include "app/studio/workspace_stack.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/graph/graph_workspace.h"
#include "views/kernels/kernels_workspace.h"
#include "views/tuning/tuning_form.h"
#include "views/tuning/tuning_workspace.h"

namespace hone {
namespace {

constexpr QSize kFirstSize(1366, 740);

QString droppedFile(const QDropEvent& event) {
  const QList<QUrl> urls = event.mimeData()->urls();
  return urls.size() == 1 ? urls[0].toLocalFile() : QString();
}

// Unlike exec(), this runs no event loop of its own, so jobs finish as usual while the dialog is up.
void present(QDialog* dialog) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

QString summarize(const Model& model, const Target& target) {
  double flops = 0;
  for (const Task& task : model.tasks) {
    flops += task.flops * static_cast<double>(task.nodes.size());
  }
  return MainWindow::tr("Distinct kernels: %L1   ·   FLOPs per run: %2   ·   Target: %3")
      .arg(model.tasks.size())
      .arg(formatFlops(flops), toQString(target.name()));
}

}  // namespace

MainWindow::MainWindow(std::filesystem::path worker)
    : document_(std::move(worker)),
      open_(makeAction(this, "open", tr("&Open Model…"), QKeySequence::Open)),
      reload_(makeAction(this, "reload", tr("&Reload"), Qt::CTRL | Qt::Key_R)),
      editShapes_(makeAction(this, "editShapes", tr("&Input Shapes…"), Qt::CTRL | Qt::Key_I)),
      mendShapes_(makeAction(this, "mendShapes", tr("Set Input Shapes…"))),
      export_(makeAction(this, "export", tr("&Export Library…"), Qt::CTRL | Qt::Key_E)),
      banner_(new Banner),
      modelName_(makeLabel({}, "heading")),
      modelSummary_(makeLabel({}, "muted")),
      graph_(new GraphWorkspace),
      kernels_(new KernelsWorkspace),
      tuning_(new TuningWorkspace) {
  setWindowTitle(tr("Hone"));
  setWindowIcon(drawLogo(128));
  setAcceptDrops(true);
  addCentralWidget();
  addMenus();
  addStatusBar();
  connectDocument();
  connectWorkspaces();
  updateActions();
  if (!restoreGeometry(loadWindowGeometry())) {
    resize(kFirstSize);
  }
}

void MainWindow::addCentralWidget() {
  auto* startPage = new StartPage(open_, recentFiles());
  connect(startPage, &StartPage::fileChosen, this, &MainWindow::openFile);
  workspaces_ = new WorkspaceStack(startPage);

  setCentralWidget(new QWidget);
  auto* column = new QVBoxLayout(centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makeTopBar());
  column->addWidget(banner_);
  column->addWidget(workspaces_, 1);
}

void MainWindow::addMenus() {
  QMenu* file = menuBar()->addMenu(tr("&File"));
  file->addAction(open_);
  QMenu* recent = file->addMenu(tr("Open Re&cent"));
  file->addActions({reload_, editShapes_});
  file->addSeparator();
  file->addAction(export_);
  file->addSeparator();
  file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &MainWindow::close);

  QMenu* view = menuBar()->addMenu(tr("&View"));
  workspaces_->add(graph_, tr("&Graph"), view, menuBar());
  workspaces_->add(kernels_, tr("&Kernels"), view, menuBar());
  workspaces_->add(tuning_, tr("&Tuning"), view, menuBar());
  menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Hone"), this, &MainWindow::showAbout);

  const auto current = [this] { return OpenRequest{document_.file(), document_.settings().inputShapes}; };
  connect(file, &QMenu::aboutToShow, this, [this, recent] { fillRecentMenu(recent); });
  connect(open_, &QAction::triggered, this, &MainWindow::askForModel);
  connect(reload_, &QAction::triggered, this, [this, current] { open(current()); });
  connect(editShapes_, &QAction::triggered, this, [this, current] { askForInputShapes(current()); });
  connect(mendShapes_, &QAction::triggered, this, [this] { askForInputShapes(shapesToMend_); });
  connect(export_, &QAction::triggered, this, &MainWindow::askForLibrary);
}

QWidget* MainWindow::makeTopBar() {
  modelName_->setAlignment(Qt::AlignCenter);
  modelName_->setMinimumWidth(1);
  QToolButton* openButton = makeButton(open_);
  openButton->setAutoRaise(true);

  auto* bar = new QFrame;
  setRole(bar, "bar");
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(4, 0, 8, 0);
  row->addWidget(workspaces_->tabs());
  row->addWidget(modelName_, 1);
  row->addWidget(openButton);
  row->addWidget(makeButton(export_, "primary"));
  return bar;
}

void MainWindow::addStatusBar() {
  modelSummary_->setContentsMargins(6, 4, 0, 4);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addWidget(modelSummary_, 1);
  for (JobIndicator* indicator :
       {new JobIndicator("cancelOpen", document_.openJob(), tr("Opening"), tr("Cancel")),
        new JobIndicator("cancelTuning", document_.tuneJob(), tr("Tuning"), tr("Stop")),
        new JobIndicator("cancelExport", document_.exportJob(), tr("Exporting"), tr("Cancel"))}) {
    statusBar()->addPermanentWidget(indicator);
  }
}

void MainWindow::connectDocument() {
  const auto reportAs = [this](const QString& headline) {
    return [this, headline](const Problem& problem) { banner_->showProblem(headline, problem); };
  };
  connect(&document_.openJob(), &Job::failed, this, &MainWindow::showOpenProblem);
  connect(&document_.tuneJob(), &Job::failed, this, reportAs(tr("Tuning failed")));
  connect(&document_.exportJob(), &Job::failed, this, reportAs(tr("Could not export the library")));
  connect(&document_, &Document::recordsUnreadable, this, reportAs(tr("Could not use the tuning records")));
  connect(&document_.tuneJob(), &Job::stateChanged, this, &MainWindow::updateActions);
  connect(&document_.exportJob(), &Job::stateChanged, this, &MainWindow::updateActions);
  connect(&document_, &Document::modelChanged, this, &MainWindow::showModel);
  connect(&document_, &Document::exported, this, &MainWindow::showExportReport);
}

void MainWindow::connectWorkspaces() {
  connect(
      workspaces_, &WorkspaceStack::failed, this,
      [this](const QString& headline, const Problem& problem) { banner_->showProblem(headline, problem); });
  connect(graph_, &GraphWorkspace::taskActivated, this, [this](int task) {
    kernels_->selectTask(task);
    workspaces_->switchTo(kernels_);
  });
  connect(&document_, &Document::schedulesChosen, this, [this](const std::vector<ChosenSchedule>& schedules) {
    kernels_->setSchedules(schedules, document_.target());
    tuning_->setSchedules(schedules);
  });

  connect(tuning_->form(), &TuningForm::recordsFileChosen, &document_, &Document::setRecordsFile);
  connect(tuning_->form(), &TuningForm::threadsChosen, &document_, &Document::setThreads);
  connect(&document_, &Document::recordsFileChanged, tuning_->form(), &TuningForm::setRecordsFile);
  connect(tuning_, &TuningWorkspace::startRequested, banner_, &Banner::hide);
  connect(tuning_, &TuningWorkspace::startRequested, &document_, &Document::startTuning);
  connect(tuning_, &TuningWorkspace::stopRequested, &document_.tuneJob(), &Job::stop);
  connect(&document_, &Document::trialFinished, tuning_, &TuningWorkspace::addTrial);
  connect(&document_, &Document::tuningFinished, tuning_, &TuningWorkspace::showReport);
}

void MainWindow::fillRecentMenu(QMenu* menu) {
  menu->clear();
  for (const QString& file : recentFiles()) {
    menu->addAction(QString(file).replace('&', "&&"), this, [this, file] { openFile(file); });
  }
  menu->setEnabled(!menu->isEmpty());
}

// Tuning and export exclude each other: compiling would spoil the timings.
void MainWindow::updateActions() {
  using State = TuningWorkspace::State;
  const bool hasModel = document_.model() != nullptr;
  const Job& tuning = document_.tuneJob();
  const bool idle = hasModel && !tuning.isRunning() && !document_.exportJob().isRunning();
  reload_->setEnabled(hasModel);
  editShapes_->setEnabled(hasModel);
  export_->setEnabled(idle);
  if (tuning.isRunning()) {
    tuning_->setState(tuning.isStopping() ? State::Stopping : State::Running);
  } else {
    tuning_->setState(idle ? State::Ready : State::Unavailable);
  }
}

void MainWindow::openFile(const QString& file) {
  const QString absolute = QFileInfo(file).absoluteFilePath();
  open({absolute, loadModelSettings(absolute).inputShapes});
}

void MainWindow::open(const OpenRequest& request) {
  banner_->hide();
  document_.open(request);
}

void MainWindow::askForModel() {
  auto* dialog = new QFileDialog(this, tr("Open Model"), QFileInfo(recentFiles().value(0)).path(),
                                 tr("Models (*.onnx *.hk);;All files (*)"));
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this, &MainWindow::openFile);
  present(dialog);
}

void MainWindow::askForInputShapes(const OpenRequest& request) {
  auto* dialog = new InputShapesDialog(request, this);
  connect(dialog, &QDialog::accepted, this, [this, dialog] { open(dialog->request()); });
  present(dialog);
}

void MainWindow::askForLibrary() {
  const QFileInfo model(document_.file());
  auto* dialog = new QFileDialog(this, tr("Export Library"), model.path(), tr("Shared libraries (*.so)"));
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("so");
  dialog->selectFile(model.completeBaseName() + ".so");
  connect(dialog, &QFileDialog::fileSelected, banner_, &Banner::hide);
  connect(dialog, &QFileDialog::fileSelected, &document_, &Document::exportLibrary);
  present(dialog);
}

void MainWindow::showAbout() {
  auto* box = new QMessageBox(this);
  box->setWindowTitle(tr("About Hone"));
  box->setIconPixmap(drawLogo(64));
  box->setText(tr("Hone %1\n\nCompiles ONNX models to self-contained, tuned libraries.\n"
                  "Free software under the GNU GPL, version 3 or later.")
                   .arg(QApplication::applicationVersion()));
  present(box);
}

void MainWindow::showModel() {
  const QString name = QFileInfo(document_.file()).fileName();
  setWindowTitle(tr("%1 — Hone").arg(name));
  modelName_->setText(name);
  modelName_->setToolTip(plainToolTip(document_.file()));
  modelSummary_->setText(summarize(*document_.model(), document_.target()));
  workspaces_->setModel(document_.model());
  updateActions();
}

void MainWindow::showOpenProblem(const Problem& problem) {
  shapesToMend_ = document_.lastRequest();
  const std::optional<QString> example = shapesAskedFor(problem);
  // Shapes that were given, or remembered, may be what is wrong even if the message does not say so.
  const bool shapesMayHelp = example || !shapesToMend_.inputShapes.isEmpty();
  if (example && shapesToMend_.inputShapes.isEmpty()) {
    shapesToMend_.inputShapes = *example;
  }
  banner_->showProblem(tr("Could not open %1").arg(QFileInfo(shapesToMend_.file).fileName()), problem,
                       shapesMayHelp ? mendShapes_ : nullptr);
}

void MainWindow::showExportReport(const CompileReport& report) {
  banner_->showSuccess(tr("Exported %1, with %2 of %3 kernels tuned")
                           .arg(formatBytes(report.libraryBytes))
                           .arg(report.tunedKernels)
                           .arg(report.kernels),
                       tr("Library: %1\nHeader: %2").arg(pathText(report.library), pathText(report.header)));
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

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
  saveWindowGeometry(saveGeometry());
  document_.cancelJobs();
}

}  // namespace hone
