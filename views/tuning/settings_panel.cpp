#include "views/tuning/settings_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>
#include <QToolButton>
#include <algorithm>

#include "driver/tune/tune.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/tuning/records_offer.h"
#include "views/tuning/tuning_form.h"
#include "views/tuning/tuning_queue.h"

namespace hone {
namespace {

QWidget* makeRow(std::initializer_list<QToolButton*> buttons) {
  auto* row = new QWidget;
  auto* layout = new QHBoxLayout(row);
  layout->setContentsMargins({});
  for (QToolButton* button : buttons) {
    button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    button->setMinimumHeight(row->fontMetrics().height() + 14);
    layout->addWidget(button);
  }
  return row;
}

QScrollArea* makeScrollable(QWidget* content) {
  auto* page = new QFrame;
  setRole(page, "surface");
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(10, 8, 10, 0);
  column->addWidget(content);
  column->addStretch();
  auto* area = new QScrollArea;
  area->setFrameShape(QFrame::NoFrame);
  area->setFocusPolicy(Qt::NoFocus);
  area->setWidgetResizable(true);
  area->setWidget(page);
  return area;
}

}  // namespace

SettingsPanel::SettingsPanel(Document& document, TuningQueue& queue)
    : document_(document),
      queue_(queue),
      form_(new TuningForm(document)),
      status_(makeLabel({}, "muted")),
      start_(makeAction(this, "startTuning", tr("&Start Tuning"), Qt::Key_F5)),
      compare_(makeAction(this, "compareCostModels", tr("&Compare xgb and lgb"), Qt::CTRL | Qt::Key_F5)),
      pause_(makeAction(this, "pauseTuning", tr("&Pause"), Qt::Key_F7)),
      stop_(makeAction(this, "stopTuning", tr("S&top"), Qt::SHIFT | Qt::Key_F5)),
      idleButtons_(makeRow({makeButton(start_, "primary"), makeButton(compare_)})),
      runningButtons_(makeRow({makeButton(pause_), makeButton(stop_)})) {
  setRole(this, "surface");
  addActions({start_, compare_, pause_, stop_});
  status_->setObjectName("tuningStatus");
  status_->setWordWrap(true);
  auto* footer = new QVBoxLayout;
  footer->setContentsMargins(10, 0, 10, 8);
  footer->addWidget(status_);
  footer->addWidget(new RecordsOffer(document));
  footer->addWidget(idleButtons_);
  footer->addWidget(runningButtons_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(makeScrollable(form_), 1);
  column->addLayout(footer);

  connect(start_, &QAction::triggered, this, &SettingsPanel::start);
  connect(compare_, &QAction::triggered, this, &SettingsPanel::compareCostModels);
  connect(pause_, &QAction::triggered, this, [this] { queue_.setPaused(!queue_.status().paused); });
  connect(stop_, &QAction::triggered, &queue, &TuningQueue::stop);
  connect(form_, &TuningForm::unfolded, this, &SettingsPanel::unfolded);
  connect(&queue, &TuningQueue::statusChanged, this, &SettingsPanel::showStatus);
  connect(&document, &Document::activityChanged, this, &SettingsPanel::showStatus);
  connect(&document, &Document::schedulesChanged, this, &SettingsPanel::showStatus);
  connect(&document.selection(), &LinkedSelection::templateTuningRequested, this,
          &SettingsPanel::tuneTemplate);
  connect(&document, &Document::modelChanged, this, &SettingsPanel::showStatus);
  showStatus();
}

TuneOptions SettingsPanel::takeOptions() {
  form_->commitTyping();
  return form_->options();
}

void SettingsPanel::start() {
  TuneOptions options = takeOptions();
  if (options.tuningRecords.empty()) {
    options.tuningRecords = document_.compileOptions().tuningRecords;
  }
  queue_.start({options});
}

// The two take turns, so that a machine that slows down favours neither.
void SettingsPanel::compareCostModels() {
  const TuneOptions shared = takeOptions();
  std::vector<TuneOptions> runs;
  for (int seed = 0; seed < form_->seedsToCompare(); ++seed) {
    for (const char* costModel : {"xgb", "lgb"}) {
      TuneOptions& options = runs.emplace_back(shared);
      options.costModel = costModel;
      options.search = TuneOptions().search;
      options.seed += seed;
      options.name += options.name.empty() ? "" : std::string(" ") + costModel;
      // Parameters are for one of the two, and the second could start from the first one's records.
      options.costModelParameters.clear();
      options.costModelWeights.clear();
      options.prior.clear();
      options.tuningRecords.clear();
      options.predictsOnly = false;
    }
  }
  queue_.start(std::move(runs));
}

void SettingsPanel::tuneTemplate(int task, const QString& schedule) {
  if (!document_.canStartTiming()) {
    document_.messages().report(tr("Could not tune the template"),
                                {tr("Something else is being timed. Let it end, or stop it.")});
    return;
  }
  const std::string& name = document_.model()->tasks.at(task).name;
  TuneOptions options = takeOptions();
  options.tasks = {name};
  options.templates = {{name, schedule.toStdString()}};
  options.name = tr("Template for %1").arg(toQString(name)).toStdString();
  queue_.start({options});
}

void SettingsPanel::showStatus() {
  const TuningQueue::Status status = queue_.status();
  start_->setEnabled(document_.canStartTiming());
  compare_->setEnabled(document_.canStartTiming());
  pause_->setEnabled(status.running && !status.stopping);
  pause_->setText(status.paused ? tr("&Resume") : tr("&Pause"));
  stop_->setEnabled(status.running && !status.stopping);
  form_->setEnabled(document_.isReady() && !status.running);
  idleButtons_->setVisible(!status.running);
  runningButtons_->setVisible(status.running);
  status_->setText(statusText());
}

QString SettingsPanel::statusText() const {
  const TuningQueue::Status status = queue_.status();
  if (!status.running) {
    const std::vector<ChosenSchedule>& schedules = document_.schedules();
    return schedules.empty()
               ? QString()
               : tr("Kernels tuned: %L1 of %L2. Faster than the default: %L3")
                     .arg(std::ranges::count_if(schedules, &ChosenSchedule::tuned))
                     .arg(schedules.size())
                     .arg(std::ranges::count(schedules, ScheduleSource::Record, &ChosenSchedule::source));
  }
  QString activity = status.stage == TuneStage::Graph   ? tr("Timing graph choices…")
                     : status.stage == TuneStage::Model ? tr("Timing the whole model…")
                     : status.isMachineBusy ? tr("Tuning, but other programs disturb the timings…")
                                            : tr("Tuning…");
  if (status.stopping) {
    activity = tr("Stopping…");
  } else if (status.paused) {
    activity = tr("Paused");
  }
  return status.count == 1
             ? activity
             : tr("Run %L1 of %L2: %3").arg(std::max(status.position, 1)).arg(status.count).arg(activity);
}

}  // namespace hone
