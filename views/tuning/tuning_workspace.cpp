#include "views/tuning/tuning_workspace.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QSplitter>
#include <QToolButton>
#include <algorithm>

#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/tuning/trial_plot.h"
#include "views/tuning/tuning_form.h"

namespace hone {
namespace {

// Drawing takes a core from the kernel that is being timed, so it is rare.
constexpr std::chrono::milliseconds kDrawInterval{500};

}  // namespace

TuningWorkspace::TuningWorkspace(Document& document)
    : Workspace("tuning", document),
      start_(makeAction(this, "startTuning", tr("&Start Tuning"), Qt::Key_F5)),
      stop_(makeAction(this, "stopTuning", tr("S&top"), Qt::SHIFT | Qt::Key_F5)),
      form_(new TuningForm),
      coverage_(makeLabel({}, "muted")),
      figuresBar_(new RunFiguresBar),
      throughputPlot_(new TrialPlot("throughputPlot", tr("GFLOPS"),
                                    tr("Start tuning to see each trial as it is timed."))),
      errorPlot_(new TrialPlot("errorPlot", tr("RMSE"),
                               tr("The error appears once the cost model has trials to learn from."))),
      trialSeries_(throughputPlot_->addSeries(tr("One trial of one kernel"), TrialPlot::Style::Points,
                                              theme().tint(theme().accent, 0.5F))),
      modelSeries_(
          throughputPlot_->addSeries(tr("Whole model, best so far"), TrialPlot::Style::Steps, theme().green)),
      errorSeries_(errorPlot_->addSeries(tr("Normalised throughput, predicted before measuring"),
                                         TrialPlot::Style::Line, theme().amber)) {
  addActions({start_, stop_});
  setCentralWidget(makeSplitter(Qt::Horizontal, {{makeControls(), 340, false}, {makeResults(), 1000}}));

  drawTimer_.setSingleShot(true);
  drawTimer_.setInterval(kDrawInterval);
  connect(&document, &Document::modelChanged, this, [this, &document] {
    if (document.model()) {
      setModel(document.model());
    }
  });
  connect(&drawTimer_, &QTimer::timeout, this, &TuningWorkspace::drawNewTrials);
  connect(start_, &QAction::triggered, this, &TuningWorkspace::start);
  connect(stop_, &QAction::triggered, this, &TuningWorkspace::stopRequested);
  setState(State::Unavailable);
}

QWidget* TuningWorkspace::makeControls() {
  auto* buttons = new QHBoxLayout;
  for (QToolButton* button : {makeButton(start_, "primary"), makeButton(stop_)}) {
    button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    buttons->addWidget(button);
  }
  coverage_->setObjectName("coverage");
  coverage_->setWordWrap(true);

  auto* settings = new QFrame;
  setRole(settings, "surface");
  auto* column = new QVBoxLayout(settings);
  column->setContentsMargins(12, 12, 12, 12);
  column->setSpacing(10);
  column->addWidget(form_);
  column->addWidget(coverage_);
  column->addLayout(buttons);
  column->addStretch();

  auto* table = new Table("taskProgress", &progress_);
  setFocusProxy(table);
  return makeSplitter(Qt::Vertical, {{new Panel(tr("Settings"), settings), 1, false},
                                     {new Panel(tr("Kernels in this run"), table), 1000}});
}

QWidget* TuningWorkspace::makeResults() {
  return makeSplitter(Qt::Vertical, {{figuresBar_, 1, false},
                                     {new Panel(tr("Throughput"), throughputPlot_), 360},
                                     {new Panel(tr("Cost-model error"), errorPlot_), 240}});
}

void TuningWorkspace::setModel(const ModelPtr& model) {
  model_ = model;
  coverage_->clear();
  clearRun();
}

void TuningWorkspace::setSchedules(const std::vector<ChosenSchedule>& schedules) {
  coverage_->setText(tr("Kernels with a tuned schedule: %L1 of %L2")
                         .arg(std::ranges::count_if(schedules, &ChosenSchedule::tuned))
                         .arg(schedules.size()));
}

void TuningWorkspace::setState(State state) {
  start_->setEnabled(state == State::Ready);
  stop_->setEnabled(state == State::Running);
  form_->setEnabled(state == State::Ready);
}

void TuningWorkspace::start() {
  // A field that is still being typed in commits its value when it loses the focus.
  if (form_->isAncestorOf(QApplication::focusWidget())) {
    setFocus();
  }
  clearRun();
  emit startRequested(form_->options());
}

void TuningWorkspace::clearRun() {
  drawTimer_.stop();
  newTrials_.clear();
  figures_ = {};
  figuresBar_->setFigures(figures_);
  progress_.restart(model_);
  throughputPlot_->clear();
  errorPlot_->clear();
}

void TuningWorkspace::addTrial(const TrialEvent& trial) {
  newTrials_.push_back(trial);
  if (!drawTimer_.isActive()) {
    drawTimer_.start();
  }
}

void TuningWorkspace::drawNewTrials() {
  drawTimer_.stop();
  for (const TrialEvent& trial : newTrials_) {
    figures_.trials = trial.trial;
    figures_.elapsedSeconds = trial.elapsedSeconds;
    figures_.tunedSeconds = trial.modelSeconds;
    if (trial.failure.empty()) {
      throughputPlot_->add(trialSeries_, trial.trial, trial.gflops);
    } else {
      ++figures_.failedTrials;
    }
    if (trial.modelGflops) {
      throughputPlot_->add(modelSeries_, trial.trial, *trial.modelGflops);
    }
    if (trial.costModelError) {
      errorPlot_->add(errorSeries_, trial.trial, *trial.costModelError);
    }
  }
  progress_.addTrials(std::exchange(newTrials_, {}));
  figuresBar_->setFigures(figures_);
  throughputPlot_->redraw(figures_.trials);
  errorPlot_->redraw(figures_.trials);
}

void TuningWorkspace::showReport(const TuneReport& report) {
  drawNewTrials();
  figures_ = {report.trials, report.failedTrials, report.seconds};
  if (report.defaultSeconds > 0 && report.tunedSeconds > 0) {
    figures_.untunedSeconds = report.defaultSeconds;
    figures_.tunedSeconds = report.tunedSeconds;
  }
  figuresBar_->setFigures(figures_);
}

}  // namespace hone
