#include "views/kernels/kernels_workspace.h"

#include <QAction>
#include <QComboBox>
#include <QSplitter>
#include <algorithm>

#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/kernels/code_view.h"

namespace hone {

KernelsWorkspace::KernelsWorkspace(Document& document)
    : Workspace("kernels", document),
      expression_(new CodeView("expressionCode")),
      schedule_(new CodeView("scheduleCode")),
      loops_(new CodeView("loopCode")),
      machineCode_(new CodeView("machineCode")),
      loopStage_(new QComboBox),
      machineStage_(new QComboBox),
      schedulePanel_(new Panel(tr("Schedule"), schedule_)) {
  sortedTasks_.setSourceModel(&tasks_);
  sortedTasks_.setSortRole(TableModel::kSortRole);
  table_ = new Table("taskTable", &sortedTasks_, TaskTableModel::Name);
  table_->setPlaceholder(tr("This model has no kernels."));
  table_->setSortingEnabled(true);
  table_->sortByColumn(TaskTableModel::Number, Qt::AscendingOrder);
  expression_->setLineWrapMode(QPlainTextEdit::WidgetWidth);
  QSplitter* overview =
      makeSplitter(Qt::Horizontal, {{table_, 690}, {new Panel(tr("Tensor expression"), expression_), 676}});
  setCentralWidget(makeSplitter(Qt::Vertical, {{overview, 225, false}, {makeCodePanes(), 425}}));
  setFocusProxy(table_);

  const auto addStep = [this](const char* id, const QString& text, const QKeySequence& keys, int rows) {
    QAction* action = makeAction(this, id, text, keys);
    connect(action, &QAction::triggered, this, [this, rows] {
      table_->selectRow(std::max(0, std::min(table_->currentIndex().row() + rows, tasks_.rowCount() - 1)));
    });
    addAction(action);
  };
  addStep("previousKernel", tr("&Previous Kernel"), Qt::ALT | Qt::Key_Left, -1);
  addStep("nextKernel", tr("&Next Kernel"), Qt::ALT | Qt::Key_Right, 1);

  connect(&document, &Document::modelChanged, this, [this, &document] {
    if (document.model()) {
      setModel(document.model());
    }
  });
  connect(&document, &Document::schedulesChanged, this,
          [this, &document] { setSchedules(document.schedules(), document.target()); });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          &KernelsWorkspace::refreshListing);
  connect(loopStage_, &QComboBox::currentIndexChanged, this, &KernelsWorkspace::showLoops);
  connect(machineStage_, &QComboBox::currentIndexChanged, this, &KernelsWorkspace::showMachineCode);
  connect(&listingJob_, &Job::failed, this, [this](const Problem& problem) {
    clearListing(tr("This kernel could not be compiled."));
    this->document().report(tr("Could not compile the kernel"), problem);
  });
}

QWidget* KernelsWorkspace::makeCodePanes() {
  loopStage_->setObjectName("loopStage");
  loopStage_->addItems({tr("As lowered"), tr("After loop passes")});
  auto* loopPanel = new Panel(tr("Loop IR"), loops_);
  loopPanel->addControl(loopStage_);

  machineStage_->setObjectName("machineStage");
  machineStage_->addItems({tr("LLVM IR"), tr("Assembly")});
  auto* machinePanel = new Panel(tr("Generated code"), machineCode_);
  machinePanel->addControl(machineStage_);
  return makeSplitter(Qt::Horizontal, {{schedulePanel_, 320}, {loopPanel, 550}, {machinePanel, 496}});
}

void KernelsWorkspace::setModel(const ModelPtr& model) {
  listingJob_.cancel();
  model_ = model;
  subject_.reset();
  clearListing({});
  tasks_.setModel(model);
  const auto heaviest = std::ranges::max_element(model->tasks, {}, &Task::flops);
  selectTask(static_cast<int>(heaviest - model->tasks.begin()));
}

void KernelsWorkspace::setSchedules(const std::vector<ChosenSchedule>& schedules, const Target& target) {
  target_ = target;
  tasks_.setSchedules(schedules);
  refreshListing();
}

void KernelsWorkspace::selectTask(int task) {
  table_->setCurrentIndex(sortedTasks_.mapFromSource(tasks_.index(task, 0)));
}

void KernelsWorkspace::showEvent(QShowEvent* /*event*/) {
  table_->scrollTo(table_->currentIndex());
  refreshListing();
}

int KernelsWorkspace::currentTask() const { return sortedTasks_.mapToSource(table_->currentIndex()).row(); }

// Nothing is compiled for a page that is out of sight, as that would disturb a tuning run.
void KernelsWorkspace::refreshListing() {
  const int task = currentTask();
  const ChosenSchedule* chosen = tasks_.scheduleOf(task);
  if (chosen == nullptr || !isVisible()) {
    return;
  }
  schedulePanel_->setTitle(chosen->tuned ? tr("Schedule (tuned)") : tr("Schedule (default)"));
  const Subject subject{task, chosen->schedule};
  if (std::exchange(subject_, subject) == subject) {
    return;
  }
  clearListing(tr("Compiling…"));
  listingJob_.start([kernel = model_->tasks[task].kernel, schedule = chosen->schedule,
                     target = target_](const JobContext&) { return listKernel(*kernel, schedule, target); },
                    [this](KernelListing listing) { showListing(std::move(listing)); });
}

void KernelsWorkspace::clearListing(const QString& message) {
  listing_.reset();
  for (CodeView* view : {expression_, schedule_, loops_, machineCode_}) {
    view->setMessage(message);
  }
}

void KernelsWorkspace::showListing(KernelListing listing) {
  listing_ = std::move(listing);
  expression_->setCode(toQString(listing_->kernel), Language::Kernel);
  schedule_->setCode(toQString(listing_->schedule), Language::Schedule);
  showLoops();
  showMachineCode();
}

void KernelsWorkspace::showLoops() {
  if (listing_) {
    const bool lowered = loopStage_->currentIndex() == 0;
    loops_->setCode(toQString(lowered ? listing_->loweredLoops : listing_->optimizedLoops), Language::Loops);
  }
}

void KernelsWorkspace::showMachineCode() {
  if (listing_) {
    const bool ir = machineStage_->currentIndex() == 0;
    machineCode_->setCode(toQString(ir ? listing_->llvmIr : listing_->assembly),
                          ir ? Language::LlvmIr : Language::Assembly);
  }
}

}  // namespace hone
