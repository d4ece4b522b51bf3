#include "views/kernels/kernel_overview.h"

#include <QAction>
#include <QHeaderView>
#include <QScopedValueRollback>
#include <algorithm>

#include "driver/inspect/profile.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/kernels/memory_chart.h"
#include "views/kernels/roofline_chart.h"

namespace hone {
namespace {

// Fitted by Qt, the figures would leave no room for the kernels' names.
void fitColumns(Table& table) {
  constexpr int kPadding = 17;
  constexpr int kHeadingPadding = 24;  // With room for the sort arrow.
  table.header()->setStyleSheet("QHeaderView::section { padding-right: 0; }");
  const std::pair<int, const char*> widestCells[] = {
      {TaskTableModel::Number, "000"},     {TaskTableModel::Output, "1×000×000×000"},
      {TaskTableModel::Uses, "000"},       {TaskTableModel::Flops, "00.0 M"},
      {TaskTableModel::Time, "00.0 ms"},   {TaskTableModel::Share, "00.0%"},
      {TaskTableModel::Gflops, "0,000.0"}, {TaskTableModel::OfPeak, "000.0%"},
      {TaskTableModel::Tuned, "Default"}};
  const QFontMetrics metrics = table.fontMetrics();
  for (const auto& [column, cell] : widestCells) {
    const QString heading = table.model()->headerData(column, Qt::Horizontal).toString();
    table.header()->setSectionResizeMode(column, QHeaderView::Interactive);
    table.setColumnWidth(column, std::max(metrics.horizontalAdvance(heading) + kHeadingPadding,
                                          metrics.horizontalAdvance(QString(cell)) + kPadding));
  }
}

}  // namespace

KernelOverview::KernelOverview(Document& document)
    : document_(document),
      times_(document),
      roofline_(new RooflineChart),
      memory_(new MemoryChart),
      measure_(makeAction(this, "measureKernels", tr("&Measure Kernels"), Qt::CTRL | Qt::Key_T)),
      previous_(makeAction(this, "previousKernel", tr("&Previous Kernel"), Qt::ALT | Qt::Key_Left)),
      next_(makeAction(this, "nextKernel", tr("&Next Kernel"), Qt::ALT | Qt::Key_Right)) {
  sortedTasks_.setSourceModel(&tasks_);
  sortedTasks_.setSortRole(TableModel::kSortRole);
  table_ = new Table("taskTable", &sortedTasks_, TaskTableModel::Name);
  fitColumns(*table_);
  table_->setSortingEnabled(true);
  table_->sortByColumn(TaskTableModel::Number, Qt::AscendingOrder);
  measure_->setIconText(tr("Measure"));
  measure_->setEnabled(false);

  connect(&document, &Document::modelChanged, this, &KernelOverview::showModel);
  connect(&document, &Document::schedulesChanged, this,
          [this] { tasks_.setSchedules(document_.schedules()); });
  for (const auto changed : {&Document::modelChanged, &Document::workChanged}) {
    connect(&document, changed, this, [this] {
      std::set<std::string> drafted;
      for (const auto& [task, text] : document_.work().drafts) {
        drafted.insert(task);
      }
      tasks_.setDrafted(std::move(drafted));
    });
  }
  connect(&document, &Document::activityChanged, this,
          [this] { measure_->setEnabled(document_.profiler().canMeasure()); });
  connect(&times_, &KernelTimes::changed, this, &KernelOverview::showTimes);
  connect(measure_, &QAction::triggered, &document.profiler(), &Profiler::measure);
  connect(previous_, &QAction::triggered, this, [this] { moveBy(-1); });
  connect(next_, &QAction::triggered, this, [this] { moveBy(1); });
  connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& row) {
            if (row.isValid() && !following_) {
              document_.selection().selectTask(sortedTasks_.mapToSource(row).row());
            }
          });
  connect(&sortedTasks_, &QSortFilterProxyModel::layoutChanged, this, [this] { table_->scrollToTop(); });
  connect(roofline_, &KernelChart::picked, this,
          [this](int item) { document_.selection().selectTask(roofline_->taskOf(item)); });
  connect(memory_, &KernelChart::picked, this,
          [this](int call) { document_.selection().selectNode(memory_->nodeOf(call)); });
}

void KernelOverview::setWatched(bool watched) {
  times_.setWatched(watched);
  if (watched) {
    table_->scrollTo(table_->currentIndex());
  }
}

void KernelOverview::showModel() {
  tasks_.setModel(document_.model());
  memory_->setModel(document_.model());
  table_->setPlaceholder(document_.model() ? tr("This model has no kernels.")
                                           : tr("The passes are still running…"));
  showTimes();
}

void KernelOverview::showTimes() {
  const std::shared_ptr<const Profile>& profile = document_.profiler().profile();
  tasks_.setTimes(profile, times_.peaks());
  if (profile && times_.peaks()) {
    roofline_->plot(*document_.model(), *profile, *times_.peaks());
    roofline_->selectTask(task_);
    roofline_->setPlaceholder(tr("No kernel does any arithmetic."));
  } else {
    roofline_->clear();
    roofline_->setPlaceholder(tr("Measure the kernels (%1) to place them under this machine's peaks.")
                                  .arg(measure_->shortcut().toString(QKeySequence::NativeText)));
  }
  emit titleChanged(profile ? tr("Kernels (%1 in all)").arg(formatDuration(profile->seconds))
                            : tr("Kernels"));
}

void KernelOverview::setCurrent(std::optional<int> task, std::optional<NodeId> kernelNode) {
  const QScopedValueRollback following(following_, true);
  task_ = task;
  const QModelIndex row = sortedTasks_.mapFromSource(tasks_.index(task.value_or(-1), 0));
  if (row.row() != table_->currentIndex().row()) {
    table_->setCurrentIndex(row);
  }
  roofline_->selectTask(task);
  memory_->selectNode(kernelNode);
}

void KernelOverview::moveBy(int rows) {
  table_->selectRow(std::max(0, std::min(table_->currentIndex().row() + rows, tasks_.rowCount() - 1)));
}

}  // namespace hone
