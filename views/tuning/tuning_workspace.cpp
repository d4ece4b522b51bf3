#include "views/tuning/tuning_workspace.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QToolButton>

#include "views/common/text.h"
#include "views/common/theme.h"
#include "views/common/widgets.h"
#include "views/tuning/chart/chart.h"
#include "views/tuning/devices_dialog.h"
#include "views/tuning/export_menu.h"
#include "views/tuning/runs_panel.h"
#include "views/tuning/score_bar.h"
#include "views/tuning/settings_panel.h"
#include "views/tuning/training/training_dialog.h"

namespace hone {
namespace {

enum Axis { ByTrials, ByTime };

constexpr int kMostSummaryRows = 4;
constexpr int kFormHeight = 300;
constexpr int kTreeIndent = 8;  // A path is as deep as its sketch has knobs.

// Underlines a kernel's name with a bar as long as its share of the trials.
class BudgetDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const double share = static_cast<const BudgetModel*>(index.model())->shareOf(index.row());
    const QRect cell = option.rect.adjusted(7, 0, -4, 0);
    painter->fillRect(QRectF(cell.left(), cell.bottom() - 2, share * cell.width(), 3),
                      theme().tint(theme().accent, 0.6F));
  }
};

}  // namespace

TuningWorkspace::TuningWorkspace(Document& document)
    : Workspace("tuning", document),
      queue_(document),
      runs_(new RunsPanel(document)),
      export_(new ExportMenu(document, this)),
      score_(new ScoreBar),
      summaryTable_(new Table("comparisonSummary", &summary_)),
      budgetTable_(new Table("budget", &budget_)),
      trialsTable_(new Table("trialList", &trials_, TrialsModel::Kernel)),
      treeView_(new Table("searchTree", &tree_)),
      axis_(new QComboBox),
      groupSeeds_(new QCheckBox(tr("Bands over seeds"))) {
  auto* settings = new SettingsPanel(document, queue_);
  setCentralWidget(makeCentre());
  addDocks(settings);
  connectViews();
  setFocusProxy(runs_);

  const auto addSeparator = [this] {
    auto* separator = new QAction(this);
    separator->setSeparator(true);
    addAction(separator);
  };
  addActions(settings->actions());
  addSeparator();
  addActions(runs_->actions());
  addAction(runs_->deleteAction());
  addSeparator();
  QAction* train = makeAction(this, "trainCostModel", tr("Train the &LSTM Model…"));
  connect(train, &QAction::triggered, this,
          [this] { JobDialog::bringUp<TrainingDialog>(this->document(), window()); });
  addAction(train);
  QAction* devices = makeAction(this, "showDevices", tr("De&vices…"));
  connect(devices, &QAction::triggered, this,
          [this] { JobDialog::bringUp<DevicesDialog>(this->document(), window()); });
  addAction(devices);
  addAction(export_->menuAction());
  showRuns(set_);
}

Chart* TuningWorkspace::addChart(const char* id, const QString& title, const QString& placeholder,
                                 Figure (Figures::*figure)() const) {
  auto* chart = new Chart(id, placeholder);
  chart->setAccessibleName(title);
  chart->setDescriber([this](int trial) { return TrialsModel::describe(*set_, trial); });
  connect(chart, &Chart::pointClicked, this, &TuningWorkspace::openTrial);
  export_->addChart(chart, title);
  charts_.push_back({chart, figure});
  return chart;
}

QWidget* TuningWorkspace::makeCentre() {
  axis_->setObjectName("axis");
  axis_->addItems({tr("By trials"), tr("By wall time")});
  groupSeeds_->setObjectName("groupSeeds");
  groupSeeds_->setChecked(true);
  groupSeeds_->setToolTip(tr("Draw runs that differ only by seed as their median and range."));
  QToolButton* save = makeIconButton(export_->menuAction(), "save");
  save->setObjectName("exportResultsButton");
  save->setPopupMode(QToolButton::InstantPopup);
  summaryTable_->setSelectionMode(QAbstractItemView::NoSelection);

  throughputPanel_ = new Panel({}, addChart("throughputChart", tr("Throughput"), {}, &Figures::throughput));
  throughputPanel_->addControl(groupSeeds_);
  throughputPanel_->addControl(axis_);
  throughputPanel_->addControl(save);
  auto* centre = new QWidget;
  auto* column = new QVBoxLayout(centre);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(score_);
  column->addWidget(summaryTable_);
  column->addWidget(throughputPanel_, 1);
  return centre;
}

void TuningWorkspace::addDocks(SettingsPanel* settings) {
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  Dock* form = addDock("tuningSettings", tr("Settings"), settings, Qt::LeftDockWidgetArea);
  Dock* runs = addDock("runs", tr("Runs"), runs_, Qt::LeftDockWidgetArea);
  runs->addControl(makeIconButton(runs_->resumeAction(), "play"));
  runs->addControl(makeIconButton(runs_->renameAction(), "edit"));
  runs->addControl(makeIconButton(runs_->deleteAction(), "delete"));

  const auto addChartDock = [this](const char* id, const QString& title, const QString& placeholder,
                                   Figure (Figures::*figure)() const, Qt::DockWidgetArea area) {
    return addDock(id, title, addChart(id, title, placeholder, figure), area);
  };
  const QString learning = tr("This appears once the cost model has trials to learn from.");
  const QString ending = tr("This appears when a run has ended.");
  constexpr Qt::DockWidgetArea kBelow = Qt::BottomDockWidgetArea;
  Dock* latency =
      addChartDock("latencyChart", tr("Latency"), tr("This appears once every kernel has been timed."),
                   &Figures::latency, kBelow);
  Dock* error = addChartDock("errorChart", tr("Cost-model error"), learning, &Figures::modelError, kBelow);
  tabifyDockWidget(latency,
                   addChartDock("phasesChart", tr("Time by phase"), ending, &Figures::phases, kBelow));
  tabifyDockWidget(latency, addChartDock("failuresChart", tr("Failures"), tr("No trial has failed."),
                                         &Figures::failures, kBelow));
  tabifyDockWidget(error, addChartDock("featuresChart", tr("Feature importance"),
                                       tr("This appears when a run that trained its cost model has ended."),
                                       &Figures::features, kBelow));

  budgetTable_->setMinimumWidth(fontMetrics().averageCharWidth() * 52);  // Room for the kernels' names.
  budgetTable_->setTextElideMode(Qt::ElideMiddle);                       // Names differ at their ends.
  trialsTable_->setTextElideMode(Qt::ElideMiddle);
  budgetTable_->setItemDelegateForColumn(BudgetModel::Name, new BudgetDelegate(this));
  budgetTable_->setPlaceholder(tr("Each kernel's share of the trials appears here."));
  trialsTable_->setPlaceholder(tr("Each trial appears here. Activate one to open its schedule."));
  trialsTable_->header()->setSortIndicator(TrialsModel::Number, Qt::AscendingOrder);
  trialsTable_->setSortingEnabled(true);
  Dock* budget = addDock("budget", tr("Budget per kernel"), budgetTable_, Qt::RightDockWidgetArea);
  Dock* predictions = addChartDock("predictionsChart", tr("Predicted against measured"), learning,
                                   &Figures::predictions, Qt::RightDockWidgetArea);
  tabifyDockWidget(budget, addDock("trialList", tr("Trials"), trialsTable_, Qt::RightDockWidgetArea));

  treeView_->setRootIsDecorated(true);
  treeView_->setIndentation(kTreeIndent);
  treeView_->setPlaceholder(tr("This appears when a beam search or a Monte Carlo tree search has ended."));
  tabifyDockWidget(budget, addDock("searchTree", tr("Search tree"), treeView_, Qt::RightDockWidgetArea));
  for (Dock* dock : {latency, error, budget}) {
    dock->raise();
  }
  resizeDocks({form, predictions}, {290, 340}, Qt::Horizontal);
  resizeDocks({latency, error}, {370, 370}, Qt::Horizontal);
  resizeDocks({form, runs, budget, predictions, latency}, {kFormHeight, 350, 380, 270, 270}, Qt::Vertical);
  connect(settings, &SettingsPanel::unfolded, this, [this, form, runs](bool unfolded) {
    const int both = form->height() + runs->height();
    const int height = unfolded ? both * 4 / 5 : kFormHeight;
    resizeDocks({form, runs}, {height, std::max(both - height, 1)}, Qt::Vertical);
  });
}

void TuningWorkspace::connectViews() {
  connect(&queue_, &TuningQueue::runBegan, this, [this] {
    const RunSummary& run = queue_.live()->first().summary;
    taskName_.clear();
    runs_->update(run);
    runs_->select({run.id});
  });
  connect(&queue_, &TuningQueue::trialsAdded, this, [this] {
    if (queue_.live()->database == toPath(document().recordsFile())) {
      runs_->update(queue_.live()->first().summary);
    }
    if (set_ == queue_.live()) {
      refresh();
    }
  });
  connect(&queue_, &TuningQueue::statusChanged, this, &TuningWorkspace::showScore);
  connect(&queue_, &TuningQueue::ended, runs_, &RunsPanel::select);
  connect(runs_, &RunsPanel::selectionChanged, this, &TuningWorkspace::loadSelectedRuns);
  connect(runs_, &RunsPanel::resumeRequested, &queue_, &TuningQueue::resume);
  connect(&loadJob_, &Job::failed, this,
          [this](const Problem& problem) { showRuns(std::make_shared<RunSet>(), problem.message); });

  connect(axis_, &QComboBox::currentIndexChanged, this, &TuningWorkspace::refresh);
  connect(groupSeeds_, &QCheckBox::toggled, this, &TuningWorkspace::refresh);
  connect(budgetTable_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& current) { chooseTask(current.row()); });
  connect(trialsTable_, &Table::activated, this,
          [this](const QModelIndex& index) { openTrial(trials_.trialAt(index.row())); });
  connect(&document().selection(), &LinkedSelection::changed, this, &TuningWorkspace::followSelection);
  connect(&document(), &Document::modelChanged, this, [this] {
    loadJob_.cancel();
    taskName_.clear();
    showRuns(std::make_shared<RunSet>());
  });
}

void TuningWorkspace::loadSelectedRuns() {
  const std::vector<int64_t> runs = runs_->selectedRuns();
  const std::filesystem::path database = toPath(document().recordsFile());
  const std::shared_ptr<RunSet>& live = queue_.live();
  loadJob_.cancel();
  if (runs.empty() || !document().model()) {
    showRuns(std::make_shared<RunSet>());
  } else if (live && live->database == database && live->ids() == runs) {
    showRuns(live);
  } else {
    loadJob_.start(
        [runs, database, model = document().model()](const JobContext& context) {
          return shareLarge(readRunSet(database, runs, *model, {context.progress.stop}));
        },
        [this](std::shared_ptr<const RunSet> set) { showRuns(std::move(set)); });
  }
}

void TuningWorkspace::showRuns(std::shared_ptr<const RunSet> set, const QString& refusal) {
  set_ = std::move(set);
  const bool overlay = set_->comparison.runs.size() > 1;
  summary_.setComparison(set_->comparison);
  if (overlay) {
    const int rows = std::min(summary_.rowCount(), kMostSummaryRows);
    summaryTable_->setFixedHeight(summaryTable_->header()->sizeHint().height() +
                                  rows * summaryTable_->sizeHintForRow(0) + 4);
  }
  summaryTable_->setVisible(overlay);
  groupSeeds_->setVisible(overlay);
  score_->setVisible(!overlay);
  charts_.front().chart->setPlaceholder(
      refusal.isEmpty() ? tr("Start tuning to see each trial as it is timed. Click one to open its schedule.")
                        : tr("The selected runs cannot be shown.") + "\n\n" + refusal);
  for (const ChartEntry& entry : charts_) {
    entry.chart->showAll();
  }
  refresh();
}

void TuningWorkspace::refresh() {
  const QScopedValueRollback notByTheUser(updating_, true);
  const std::optional<int> task = set_->taskNamed(taskName_);
  const Figures figures(*set_, {task, axis_->currentIndex() == ByTime, groupSeeds_->isChecked()});
  for (const ChartEntry& entry : charts_) {
    entry.chart->setFigure((figures.*entry.figure)());
  }
  throughputPanel_->setTitle(task ? tr("Throughput of %1").arg(toQString(taskName_)) : tr("Throughput"));
  budget_.setRuns(*set_);
  if (budgetTable_->currentIndex().row() != BudgetModel::rowOf(task)) {
    budgetTable_->selectRow(BudgetModel::rowOf(task));
  }
  trials_.setTrials(set_, task);
  if (tree_.setTrees(set_, task) && tree_.rowCount() == 1) {
    std::ranges::for_each(tree_.chosenPath(0), [this](const QModelIndex& step) { treeView_->expand(step); });
  }
  export_->setRuns(set_);
  showScore();
}

void TuningWorkspace::showScore() {
  score_->setRun(set_->isEmpty() ? nullptr : &set_->first(), queue_.status().secondsLeft);
}

void TuningWorkspace::chooseTask(int row) {
  if (updating_) {
    return;
  }
  const std::optional<int> task = BudgetModel::taskAt(row);
  taskName_ = task ? set_->first().tasks[*task].task.name : "";
  charts_.front().chart->showAll();
  refresh();
  if (task && set_->modelTasks[*task]) {
    const QScopedValueRollback ownChoice(updating_, true);
    document().selection().selectTask(set_->modelTasks[*task]);
  }
}

void TuningWorkspace::followSelection() {
  const std::optional<int> selected = document().selection().task();
  if (std::exchange(followedTask_, selected) == selected || updating_ || !selected) {
    return;
  }
  const auto found = std::ranges::find(set_->modelTasks, selected);
  if (found != set_->modelTasks.end()) {
    taskName_ = set_->first().tasks[found - set_->modelTasks.begin()].task.name;
    refresh();
  }
}

void TuningWorkspace::openTrial(int trial) {
  const PlottedTrial& found = set_->trials.at(trial);
  const std::optional<int> task = set_->modelTasks[found.task];
  if (!task) {
    document().messages().report(tr("Could not open the trial's schedule"),
                                 {tr("Its kernel is not in the open model. Open %1 as it was tuned.")
                                      .arg(toQString(set_->comparison.runs[found.run].summary.model))});
    return;
  }
  // The charts stay as they are, for the way back.
  const QScopedValueRollback ownChoice(updating_, true);
  document().selection().openSchedule(*task, toQString(found.schedule), TrialsModel::titleOf(*set_, trial));
}

}  // namespace hone
