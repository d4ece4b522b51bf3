// The Kernels workspace's docks and commands.

#include <QAction>
#include <QLayout>
#include <QToolButton>
#include <algorithm>

#include "views/common/widgets.h"
#include "views/kernels/code_view.h"
#include "views/kernels/find_bar.h"
#include "views/kernels/kernel_overview.h"
#include "views/kernels/kernels_workspace.h"
#include "views/kernels/loop_panel.h"
#include "views/kernels/memory_chart.h"
#include "views/kernels/roofline_chart.h"
#include "views/kernels/schedule_comparison.h"
#include "views/kernels/schedule_editor.h"
#include "views/kernels/schedule_panel.h"

namespace hone {

void KernelsWorkspace::arrangeDocks() {
  const auto add = [this](const char* id, const QString& title, QWidget* body) {
    body->setAccessibleName(title);
    return addDock(id, title, body, Qt::LeftDockWidgetArea);
  };
  const auto addBeside = [&](Dock* neighbour, Qt::Orientation side, const char* id, const QString& title,
                             QWidget* body) {
    Dock* dock = add(id, title, body);
    splitDockWidget(neighbour, dock, side);
    return dock;
  };
  Dock* table = add("kernelTable", tr("Kernels"), overview_->table());
  Dock* schedule = addBeside(table, Qt::Vertical, "schedule", tr("Schedule"), schedule_);
  Dock* expression = addBeside(table, Qt::Horizontal, "expression", tr("Tensor expression"), expression_);
  Dock* loops = addBeside(schedule, Qt::Horizontal, "loops", tr("Loop IR"), loops_);
  Dock* llvmIr = addBeside(loops, Qt::Horizontal, "llvmIr", tr("LLVM IR"), llvmIr_);
  Dock* assembly = addBeside(llvmIr, Qt::Horizontal, "assembly", tr("Assembly"), assembly_);
  tabifyDockWidget(expression, add("roofline", tr("Roofline"), overview_->roofline()));
  tabifyDockWidget(expression, add("memoryPlan", tr("Memory plan"), overview_->memory()));
  expression->raise();

  findBar_ = new FindBar({{expression->windowTitle(), expression_},
                          {schedule->windowTitle(), schedule_->editor()},
                          {loops->windowTitle(), loops_->view()},
                          {llvmIr->windowTitle(), llvmIr_},
                          {assembly->windowTitle(), assembly_}});
  setMenuWidget(findBar_);
  findBar_->hide();
  connect(findBar_, &FindBar::paneNeeded, this, [this](CodePane* pane) {
    loops_->compareAction()->setChecked(loops_->compareAction()->isChecked() && pane != loops_->view());
    dockOf(pane->widget())->reveal();
  });

  QToolButton* measure = makeIconButton(overview_->measureAction(), "timer");
  measure->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  table->addControl(measure);
  table->addControl(makeIconButton(findBar_->commands().first(), "search"));
  table->addControl(makeIconButton(showInGraph_, "graph"));
  schedule->addControl(makeIconButton(compare_, "compare"));
  loops->addControl(makeIconButton(loops_->compareAction(), "diff"));
  for (Dock* dock : docks()) {
    QAction* enlarge = makeAction(dock, "enlargeDock", tr("Enlarge or Restore"));
    QToolButton* button = makeIconButton(enlarge, "fit");
    button->setFocusPolicy(Qt::NoFocus);
    dock->addControl(button);
    connect(enlarge, &QAction::triggered, this, [this, dock] {
      dock->widget()->setFocus();
      enlarge_->toggle();
    });
  }
  connect(overview_, &KernelOverview::titleChanged, table, &Dock::setWindowTitle);
  connect(schedule_, &SchedulePanel::titleChanged, schedule, &Dock::setWindowTitle);
  setFocusProxy(overview_->table());
}

// Sizes that are given before the page has its own do not hold.
void KernelsWorkspace::sizeDocks() {
  Dock* table = dockOf(overview_->table());
  const auto share = [](int percent, int whole) { return whole * percent / 100; };
  resizeDocks({table, dockOf(schedule_)}, {share(39, height()), share(61, height())}, Qt::Vertical);
  resizeDocks({table, dockOf(expression_)}, {share(60, width()), share(40, width())}, Qt::Horizontal);
  resizeDocks({dockOf(schedule_), dockOf(loops_), dockOf(llvmIr_), dockOf(assembly_)},
              {share(20, width()), share(32, width()), share(25, width()), share(23, width())},
              Qt::Horizontal);
  layout()->activate();
}

void KernelsWorkspace::addCommands() {
  const QList<QAction*> groups[] = {overview_->commands() << showInGraph_, loops_->commands(),
                                    schedule_->commands() << compare_, findBar_->commands() << enlarge_};
  for (const QList<QAction*>& group : groups) {
    auto* separator = new QAction(this);
    separator->setSeparator(true);
    addActions(group);
    addAction(separator);
  }
  enlarge_->setCheckable(true);
  connect(enlarge_, &QAction::toggled, this, &KernelsWorkspace::setEnlarged);
  connect(showInGraph_, &QAction::triggered, this, [this] {
    document().selection().showNode(document().selection().task() == task_ ? *document().selection().node()
                                                                           : *kernelNode_);
  });
  connect(compare_, &QAction::triggered, this,
          [this] { present(new ScheduleComparison(document(), *task_, schedule_->legalEdit(), this)); });
}

Dock* KernelsWorkspace::dockOf(const QWidget* widget) const {
  const auto dock =
      std::ranges::find_if(docks(), [widget](const Dock* each) { return each->isAncestorOf(widget); });
  return dock == docks().end() ? nullptr : *dock;
}

// Gives the whole page to the panel that has the focus.
void KernelsWorkspace::setEnlarged(bool enlarged) {
  if (!enlarged) {
    restoreState(layoutBeforeEnlarging_);
    return;
  }
  layoutBeforeEnlarging_ = saveState();
  const Dock* focused = dockOf(focusWidget());
  for (Dock* dock : docks()) {
    dock->setVisible(dock == (focused != nullptr ? focused : dockOf(loops_)));
  }
}

}  // namespace hone
