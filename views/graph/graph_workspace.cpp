#include "views/graph/graph_workspace.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QStackedWidget>
#include <QToolButton>

#include "driver/inspect/profile.h"
#include "views/common/widgets.h"
#include "views/graph/panels/choice_panel.h"
#include "views/graph/panels/comparison_view.h"
#include "views/graph/panels/inspector.h"
#include "views/graph/panels/pass_panel.h"
#include "views/graph/panels/search_box.h"
#include "views/graph/panels/step_diff.h"

namespace hone {
namespace {

std::optional<std::set<NodeId>> kernelsOnGpu(const Document& document) {
  const ModelPtr& model = document.model();
  if (!model || !document.target().hasGpu() || document.schedules().size() != model->tasks.size()) {
    return std::nullopt;
  }
  std::set<NodeId> nodes;
  for (size_t task = 0; task < model->tasks.size(); ++task) {
    if (document.schedules()[task].device == Processor::Gpu) {
      nodes.insert(model->tasks[task].nodes.begin(), model->tasks[task].nodes.end());
    }
  }
  return nodes;
}

}  // namespace

GraphWorkspace::GraphWorkspace(Document& document)
    : Workspace("graph", document),
      passes_(new PassPanel(document)),
      rewriteList_(new Table("rewriteList", &rewrites_, RewriteListModel::Subject)),
      view_(new ComparisonView),
      text_(new StepDiff),
      pages_(new QStackedWidget),
      inspector_(new Inspector),
      search_(new SearchBox),
      foldDepth_(new QComboBox) {
  rewriteList_->setAccessibleName(tr("Rewrites"));
  rewriteList_->setTextElideMode(Qt::ElideLeft);  // Nodes' names differ at the end.
  pages_->addWidget(view_);
  pages_->addWidget(text_);
  auto* centre = new QWidget;
  auto* column = new QVBoxLayout(centre);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makeToolBar());
  column->addWidget(pages_, 1);
  setCentralWidget(centre);

  Dock* passDock = addDock("passes", tr("Passes"), passes_, Qt::LeftDockWidgetArea);
  rewriteDock_ = addDock("rewrites", tr("Rewrites"), rewriteList_, Qt::LeftDockWidgetArea);
  Dock* inspectorDock = addDock("inspector", tr("Inspector"), inspector_, Qt::RightDockWidgetArea);
  passes_->setMinimumWidth(300);
  inspector_->setMinimumWidth(210);
  resizeDocks({passDock, inspectorDock}, {300, 210}, Qt::Horizontal);
  resizeDocks({passDock, rewriteDock_}, {400, 240}, Qt::Vertical);
  QAction* hideIdle = addSwitch("hideIdlePasses", tr("&Hide Passes That Changed Nothing"), {},
                                [this](bool hides) { passes_->setHidesIdle(hides); });
  hideIdle->setIconText(tr("Hide idle"));
  QToolButton* hideIdleButton = makeButton(hideIdle);
  hideIdleButton->setAutoRaise(true);
  passDock->addControl(hideIdleButton);
  auto* choices = new ChoicePanel(document);
  Dock* choiceDock = addDock("choices", tr("Choices"), choices, Qt::BottomDockWidgetArea);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  for (QAction* action : choices->actions()) {
    QToolButton* button = makeButton(action);
    button->setAutoRaise(true);
    choiceDock->addControl(button);
  }
  choiceDock->hide();
  QAction* showChoices =
      addCommand("showChoices", tr("Show the Choic&es"), Qt::CTRL | Qt::SHIFT | Qt::Key_C, [=] {
        choiceDock->reveal();
        choices->setFocus();
      });
  showChoices->setIconText(tr("Choices"));
  QToolButton* showChoicesButton = makeButton(showChoices);
  showChoicesButton->setAutoRaise(true);
  rewriteDock_->addControl(showChoicesButton);
  setFocusProxy(passes_);

  connect(rewriteList_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& current) { pickRewrite(current.row()); });
  connect(rewriteList_, &Table::clicked, this, [this](const QModelIndex& index) {
    pickRewrite(index.row());
    view_->select(node_);
  });
  connect(view_, &ComparisonView::nodePicked, this, &GraphWorkspace::pickNode);
  connect(text_, &StepDiff::nodePicked, this, &GraphWorkspace::pickNode);
  connect(search_, &SearchBox::nodePicked, this, &GraphWorkspace::pickNode);
  connect(search_, &SearchBox::queryChanged, this,
          [this] { search_->setResults(view_->search(search_->query())); });
  connect(view_, &ComparisonView::activated, this, &GraphWorkspace::activateSelection);
  connect(view_, &ComparisonView::menuRequested, this, &GraphWorkspace::showMenu);
  connect(view_, &ComparisonView::stepRequested, passes_, &PassPanel::stepBy);

  connect(&document, &Document::modelChanged, this, &GraphWorkspace::showModel);
  connect(&document.selection(), &LinkedSelection::changed, this, &GraphWorkspace::showSelection);
  connect(&document.selection(), &LinkedSelection::nodeRequested, this, [this](NodeId node) {
    revealsNode_ = !isCurrent();
    pickNode(node);
  });
  connect(&document.profiler(), &Profiler::changed, this, [this] {
    if (heat_->isChecked()) {
      showHeat(this->document().profiler().profile() != nullptr || wantsProfile_);
    }
    showDetails();
  });
  connect(&document, &Document::schedulesChanged, this, [this] {
    if (kernelsOnGpu(this->document()) != drawnOnGpu_) {
      redraw();
    }
  });
  connect(&document, &Document::activityChanged, this, &GraphWorkspace::measureIfWanted);
  connect(&layoutJob_, &Job::failed, this, [this](const Problem& problem) {
    this->document().messages().report(tr("Could not draw the graph"), problem);
  });
  document.jobs().track(
      {&exportJob_, "cancelImageExport", tr("Exporting the picture"), tr("Could not export the picture")});
  updateCommands();
}

void GraphWorkspace::showModel() {
  const ModelPtr model = document().drawn();
  // The same file again, with its passes run or with other ones, keeps its place in the view.
  const bool isAnotherFile = !model || !model_ || !model->isComplete || model->file != model_->file;
  model_ = model;
  if (isAnotherFile) {
    view_->clear();
    folding_ = Folding();
    inspector_->inspect({});
    offerFoldDepths();
  }
  node_ = document().selection().node();
  step_ = -1;
  showSelection();
}

void GraphWorkspace::showSelection() {
  const LinkedSelection& selection = document().selection();
  const bool isAnotherNode = std::exchange(node_, selection.node()) != selection.node();
  if (std::exchange(step_, selection.step()) != selection.step()) {
    rewrites_.setStep(model_, step_);
    rewriteDock_->setWindowTitle(step_ == 0 ? tr("Rewrites")
                                            : tr("Rewrites (%L1)").arg(rewrites_.rowCount()));
    const bool isOff = step_ > 0 && model_->steps[step_].disabled;
    rewriteList_->setPlaceholder(step_ == 0 ? tr("Choose a pass, or press Down, to see what it changed.")
                                 : isOff    ? tr("This pass is switched off.")
                                            : tr("This pass found nothing to change."));
    redraw();
  }
  revealsNode_ = revealsNode_ || isAnotherNode;
  if (isAnotherNode && isCurrent()) {
    revealsNode_ = false;
    view_->select(node_);
    showDetails();
  }
}

void GraphWorkspace::redraw() {
  text_->showStep(pages_->currentWidget() == text_ ? model_ : nullptr, step_);
  if (!model_) {
    layoutJob_.cancel();
    updateCommands();
    return;
  }
  SceneOptions options{.folding = folding_, .onGpu = drawnOnGpu_ = kernelsOnGpu(document())};
  if (heat_->isChecked() && document().profiler().profile()) {
    options.kernelSeconds = document().profiler().profile()->nodeSeconds;
  }
  layoutJob_.start(
      [model = model_, step = step_, options](const JobContext& job) {
        return compareStep(model, step, options, job.progress.stop);
      },
      [this](StepComparison comparison) { showComparison(std::move(comparison)); });
}

void GraphWorkspace::showComparison(StepComparison comparison) {
  const PassStep& step = model_->steps[step_];
  const QString pass = PassListModel::titleOf(step.pass);
  const QString title =
      step_ == 0 ? tr("As imported") : (step.disabled ? tr("Without: %1") : tr("After: %1")).arg(pass);
  view_->setComparison(std::move(comparison), title, node_);
  if (std::exchange(revealsNode_, false)) {
    view_->select(node_);
  }
  search_->setResults(view_->search(search_->query()));
  showDetails();
  const auto obstacle =
      std::ranges::find_if(step.graph.nodes(), [](const NodePtr& n) { return isUnsupported(*n); });
  if (!node_ && obstacle != step.graph.nodes().end()) {
    document().selection().selectNode((*obstacle)->id);
  }
}

bool GraphWorkspace::isCurrent() const {
  return model_ && view_->comparison().model == model_ && view_->comparison().step == step_;
}

void GraphWorkspace::showDetails() {
  updateCommands();
  if (!isCurrent()) {
    return;
  }
  const Trace& trace = view_->trace();
  text_->select(trace);
  if (trace.rewrite) {
    rewriteList_->selectRow(*trace.rewrite);
  } else {
    rewriteList_->clearSelection();
  }
  const bool before = view_->prefersBefore();
  const std::optional<NodeId> node = before ? trace.before : trace.after;
  if (!node) {
    inspector_->inspect({});
    return;
  }
  InspectedNode subject{model_, before ? step_ - 1 : step_, *node, document().selection().taskOf(*node)};
  if (const Profile* profile = document().profiler().profile().get();
      profile != nullptr && profile->nodeSeconds.contains(*node)) {
    subject.seconds = profile->nodeSeconds.at(*node);
  }
  inspector_->inspect(subject);
}

void GraphWorkspace::pickRewrite(int row) {
  if (row >= 0 && !(isCurrent() && view_->trace().rewrite == row)) {
    document().selection().selectNode(subjectOf(*model_, step_, model_->steps[step_].rewrites[row]));
  }
}

// While a layout is under way the view still shows another graph, whose nodes may be of another model.
void GraphWorkspace::pickNode(std::optional<NodeId> node) {
  if (!isCurrent()) {
    return;
  }
  if (node != node_) {
    document().selection().selectNode(node);
  } else {
    view_->select(node);
    showDetails();
  }
}

}  // namespace hone
