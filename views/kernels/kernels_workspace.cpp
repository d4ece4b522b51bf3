#include "views/kernels/kernels_workspace.h"

#include <QAction>
#include <algorithm>

#include "views/common/widgets.h"
#include "views/kernels/code_view.h"
#include "views/kernels/find_bar.h"
#include "views/kernels/kernel_overview.h"
#include "views/kernels/loop_panel.h"
#include "views/kernels/schedule_editor.h"
#include "views/kernels/schedule_panel.h"

namespace hone {
namespace {

// Whether `node` does the work of the node `id`, which may be of any step.
bool standsFor(const Model& model, const Node& node, NodeId id) {
  const auto step = std::ranges::find_if(model.steps.rbegin(), model.steps.rend(),
                                         [id](const PassStep& each) { return each.graph.contains(id); });
  if (node.id == id || step == model.steps.rend()) {
    return node.id == id;
  }
  const std::vector<NodeId>& origins = step->graph.node(id).origins;
  return !origins.empty() && std::ranges::binary_search(node.origins, origins.back());
}

// Of a task's uses, the one that the selected node became.
NodeId kernelNodeOf(const Model& model, const Task& task, NodeId selected) {
  if (std::ranges::count(task.nodes, selected) > 0) {
    return selected;
  }
  const auto found = std::ranges::find_if(
      task.nodes, [&](NodeId use) { return standsFor(model, model.finalGraph().node(use), selected); });
  return found == task.nodes.end() ? task.nodes.front() : *found;
}

}  // namespace

KernelsWorkspace::KernelsWorkspace(Document& document)
    : Workspace("kernels", document),
      overview_(new KernelOverview(document)),
      expression_(new CodeView("expressionCode", Language::Kernel)),
      schedule_(new SchedulePanel(document, lister_)),
      loops_(new LoopPanel),
      llvmIr_(new CodeView("llvmCode", Language::LlvmIr)),
      assembly_(new CodeView("assemblyCode", Language::Assembly)),
      compare_(
          makeAction(this, "compareSchedules", tr("&Compare Schedules…"), Qt::CTRL | Qt::SHIFT | Qt::Key_D)),
      showInGraph_(makeAction(this, "showKernelInGraph", tr("Show in the &Graph"), Qt::CTRL | Qt::Key_G)),
      enlarge_(makeAction(this, "enlargePanel", tr("En&large the Panel"), Qt::CTRL | Qt::Key_M)) {
  expression_->setWrapping(true);
  arrangeDocks();
  addCommands();
  overview_->setParent(this);  // After the docks, so that its models outlive the table.
  followDocument();
  followLister();
  for (CodeView* view : {expression_, loops_->view(), llvmIr_, assembly_}) {
    connect(view, &CodeView::picked, this, [this, view](const LineOrigin& origin) {
      markKin(origin, view);
      selectNodeOf(origin);
    });
  }
  connect(schedule_->editor(), &ScheduleEditor::picked, this, [this](const LineOrigin& origin) {
    markKin(origin, schedule_->editor());
    selectNodeOf(origin);
  });
  connect(loops_, &LoopPanel::steppedTo, this, [this](const LineOrigin& step) { markKin(step, nullptr); });
  connect(loops_, &LoopPanel::textChanged, findBar_, &FindBar::refresh);
  connect(schedule_->editor(), &ScheduleEditor::textChanged, findBar_, &FindBar::refresh);
  connect(schedule_, &SchedulePanel::textSettled, this, &KernelsWorkspace::refreshListings);
  showKernel(std::nullopt, std::nullopt);
}

void KernelsWorkspace::followDocument() {
  connect(&document(), &Document::modelChanged, this, [this] {
    showKernel(std::nullopt, std::nullopt);
    followSelection();
  });
  connect(&document().selection(), &LinkedSelection::changed, this, &KernelsWorkspace::followSelection);
  connect(&document(), &Document::settingsChanged, this, &KernelsWorkspace::refreshListings);
  connect(&document().selection(), &LinkedSelection::taskRequested, this, &KernelsWorkspace::raiseRequested);
  connect(&document().selection(), &LinkedSelection::scheduleRequested, this,
          [this](int, const QString& schedule, const QString& title) {
            schedule_->open(schedule, title);
            emit raiseRequested();
            dockOf(schedule_)->reveal();
          });
}

void KernelsWorkspace::followLister() {
  connect(&lister_, &KernelLister::read, this, [this](const ScheduleReading& reading) {
    if (!reading.error.isEmpty() && assembly_->lines().isEmpty()) {
      clearListings(tr("The schedule has an error."));
    }
  });
  connect(&lister_, &KernelLister::lowered, loops_, &LoopPanel::setSteps);
  connect(&lister_, &KernelLister::compiled, this,
          [this](const CodeTextPtr& llvmIr, const CodeTextPtr& assembly, GpuApi api) {
            llvmIr_->setCode(llvmIr, /*keepPlace=*/true);
            if (api == GpuApi::OpenCl) {
              llvmIr_->setMessage(tr("OpenCL C does not pass through LLVM."));
            }
            dockOf(assembly_)->setWindowTitle(api == GpuApi::None   ? tr("Assembly")
                                              : api == GpuApi::Cuda ? tr("PTX")
                                                                    : tr("OpenCL C"));
            assembly_->setLanguage(api == GpuApi::OpenCl ? Language::OpenCl : Language::Assembly);
            assembly_->setCode(assembly, /*keepPlace=*/true);
            findBar_->refresh();
          });
  for (Job* job : {&lister_.job(), &expressionJob_}) {
    connect(job, &Job::failed, this, [this](const Problem& problem) {
      clearListings(tr("This kernel could not be compiled."));
      document().messages().report(tr("Could not compile the kernel"), problem, kernelNode_);
    });
  }
}

QList<CodePane*> KernelsWorkspace::panes() const {
  return {expression_, schedule_->editor(), loops_->view(), llvmIr_, assembly_};
}

void KernelsWorkspace::showEvent(QShowEvent* event) {
  if (!std::exchange(wasShown_, true)) {
    sizeDocks();
  }
  Workspace::showEvent(event);
  overview_->setWatched(true);
  refreshListings();
}

// An enlarged panel is not a layout to remember.
void KernelsWorkspace::hideEvent(QHideEvent* event) {
  Workspace::hideEvent(event);
  overview_->setWatched(false);
  if (enlarge_->isChecked()) {
    enlarge_->setChecked(false);
    saveLayout();
  }
}

void KernelsWorkspace::followSelection() {
  const ModelPtr& model = document().model();
  const LinkedSelection& selection = document().selection();
  if (!model || model->tasks.empty()) {
    return;
  }
  if (selection.task() && selection.node()) {
    const NodeId kernelNode =
        kernelNodeOf(*document().drawn(), model->tasks[*selection.task()], *selection.node());
    if (kernelNode != kernelNode_) {
      showKernel(selection.task(), kernelNode);
    }
  } else if (!task_) {
    const auto heaviest = std::ranges::max_element(model->tasks, {}, &Task::flops);
    showKernel(static_cast<int>(heaviest - model->tasks.begin()), heaviest->nodes.front());
  }
  if (selection.node() != markedNode_) {
    markSelectedNode();
  }
}

void KernelsWorkspace::showKernel(std::optional<int> task, std::optional<NodeId> kernelNode) {
  const bool isAnotherTask = !task || task != task_;
  task_ = task;
  kernelNode_ = kernelNode;
  operators_.clear();
  expressionJob_.cancel();
  overview_->setCurrent(task, kernelNode);
  compare_->setEnabled(task.has_value());
  showInGraph_->setEnabled(task.has_value());
  markKin({}, nullptr);
  if (isAnotherTask) {
    lister_.job().cancel();
    subject_.reset();
    expression_->setMessage({});
    clearListings(task ? tr("Compiling…") : QString());
    schedule_->setTask(task);
  }
  if (kernelNode) {
    expressionJob_.start([model = document().model(),
                          kernelNode](const JobContext&) { return expressionOf(*model, *kernelNode); },
                         [this](const KernelExpression& expression) {
                           expression_->setCode(expression.text);
                           operators_ = expression.operators;
                           markSelectedNode();
                           findBar_->refresh();
                         });
  }
}

// Nothing is compiled for a page that is out of sight, as that would disturb a tuning run.
void KernelsWorkspace::refreshListings() {
  if (!task_ || !isVisible() || !schedule_->hasSchedule()) {
    return;
  }
  const Subject subject{schedule_->text(), document().target().name()};
  if (std::exchange(subject_, subject) == subject) {
    return;
  }
  for (CodeView* view : {loops_->view(), llvmIr_, assembly_}) {
    view->setStale(true);
  }
  lister_.list(document().model()->tasks[*task_].general, subject.schedule, document().target());
}

void KernelsWorkspace::clearListings(const QString& message) {
  llvmIr_->setMessage(message);
  assembly_->setMessage(message);
  loops_->setMessage(message);
}

void KernelsWorkspace::markKin(const LineOrigin& chosen, const CodePane* source) {
  for (CodePane* pane : panes()) {
    pane->markKin(chosen, pane != source);
  }
}

// A Kernel node stands for every line, so it marks none.
void KernelsWorkspace::markSelectedNode() {
  markedNode_ = document().selection().node();
  auto fused = operators_.end();
  if (markedNode_ && markedNode_ != kernelNode_) {
    fused =
        std::ranges::find(operators_, *markedNode_, [](const FusedOperator& each) { return each.node->id; });
    fused = fused != operators_.end() ? fused
                                      : std::ranges::find_if(operators_, [this](const FusedOperator& each) {
                                          return standsFor(*document().model(), *each.node, *markedNode_);
                                        });
  }
  markKin(fused == operators_.end() ? LineOrigin() : originOf(*fused), nullptr);
}

// A line's own stage comes first among its tags, before those that were inlined into it.
void KernelsWorkspace::selectNodeOf(const LineOrigin& origin) {
  for (OriginTag tag : origin.partOf) {
    for (const FusedOperator& fused : operators_) {
      const NodeId node = fused.node->id;
      // An operator that a pass added may share its origins with another kernel, which would then be shown.
      if (std::ranges::count(originOf(fused).subject, tag) > 0 &&
          document().selection().taskOf(node) == task_ &&
          kernelNodeOf(*document().drawn(), document().model()->tasks[*task_], node) == kernelNode_) {
        markedNode_ = node;
        document().selection().selectNode(node);
        return;
      }
    }
  }
}

}  // namespace hone
