#include "views/graph/graph_workspace.h"

#include <QAction>
#include <QSplitter>
#include <QToolButton>
#include <algorithm>

#include "views/common/widgets.h"
#include "views/graph/graph_canvas.h"
#include "views/graph/inspector.h"

namespace hone {
namespace {

constexpr double kFirstZoom = 0.85;
constexpr double kZoomStep = 1.25;

}  // namespace

GraphWorkspace::GraphWorkspace(Document& document)
    : Workspace("graph", document),
      passList_(new Table("passList", &passes_)),
      rewriteList_(new Table("rewriteList", &rewrites_, RewriteListModel::Subject)),
      before_(new GraphCanvas),
      after_(new GraphCanvas),
      inspector_(new Inspector),
      rewritePanel_(new Panel({}, rewriteList_)),
      beforePanel_(new Panel(tr("Before"), before_)),
      afterPanel_(new Panel({}, after_)) {
  before_->setObjectName("beforeCanvas");
  after_->setObjectName("afterCanvas");
  rewriteList_->setTextElideMode(Qt::ElideLeft);  // Nodes' names differ at the end.
  QSplitter* lists =
      makeSplitter(Qt::Vertical, {{new Panel(tr("Passes"), passList_), 345, false}, {rewritePanel_, 300}});
  sides_ = makeSplitter(Qt::Horizontal, {{beforePanel_, 420}, {afterPanel_, 420}});
  setCentralWidget(makeSplitter(
      Qt::Horizontal,
      {{lists, 296, false}, {sides_, 850}, {new Panel(tr("Inspector"), inspector_), 216, false}}));
  setFocusProxy(passList_);
  addActions();

  connect(&document, &Document::modelChanged, this, [this, &document] {
    if (document.model()) {
      setModel(document.model());
    }
  });
  connect(passList_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& current) { showStep(current.row()); });
  connect(rewriteList_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& current) { showRewrite(current.row()); });
  connect(rewriteList_, &Table::clicked, this,
          [this](const QModelIndex& index) { showRewrite(index.row()); });
  connectCanvas(before_);
  connectCanvas(after_);
  connect(&layoutJob_, &Job::failed, this, [this](const Problem& problem) {
    this->document().report(tr("Could not draw the graph"), problem);
  });
}

void GraphWorkspace::addActions() {
  const auto add = [this](const char* id, const QString& text, const QKeySequence& keys, auto onTriggered) {
    QAction* action = makeAction(this, id, text, keys);
    connect(action, &QAction::triggered, this, onTriggered);
    addAction(action);
    return action;
  };
  const auto addButton = [this](QAction* action, const QString& text) {
    action->setIconText(text);
    QToolButton* button = makeButton(action);
    button->setAutoRaise(true);
    afterPanel_->addControl(button);
  };
  add("previousPass", tr("&Previous Pass"), Qt::ALT | Qt::Key_Up, [this] { stepBy(-1); });
  add("nextPass", tr("&Next Pass"), Qt::ALT | Qt::Key_Down, [this] { stepBy(1); });
  addButton(add("zoomOut", tr("Zoom &Out"), Qt::CTRL | Qt::Key_Minus,
                [this] { after_->setZoom(after_->zoom() / kZoomStep); }),
            tr("−"));
  QAction* zoomIn = add("zoomIn", tr("Zoom &In"), Qt::CTRL | Qt::Key_Plus,
                        [this] { after_->setZoom(after_->zoom() * kZoomStep); });
  zoomIn->setShortcuts({zoomIn->shortcut(), Qt::CTRL | Qt::Key_Equal});
  addButton(zoomIn, tr("+"));
  addButton(add("actualSize", tr("&Actual Size"), Qt::CTRL | Qt::Key_0, [this] { after_->setZoom(1); }),
            tr("1:1"));
  addButton(add("fitGraph", tr("&Fit Whole Graph"), Qt::CTRL | Qt::Key_9, [this] { fitGraph(); }), tr("Fit"));
}

void GraphWorkspace::connectCanvas(GraphCanvas* canvas) {
  connect(canvas, &GraphCanvas::moved, this, [this, canvas] { keepTogether(canvas); });
  connect(canvas, &GraphCanvas::backgroundClicked, this, &GraphWorkspace::clearSelection);
  connect(canvas, &GraphCanvas::nodeClicked, this, [this, canvas](NodeId node) { selectNode(canvas, node); });
  connect(canvas, &GraphCanvas::nodeActivated, this,
          [this, canvas](NodeId node) { activateNode(canvas, node); });
}

void GraphWorkspace::setModel(const ModelPtr& model) {
  model_ = model;
  followed_.reset();
  before_->setScene(nullptr);
  after_->setScene(nullptr);
  after_->setZoom(kFirstZoom);
  passes_.setModel(model);
  passList_->selectRow(0);
}

void GraphWorkspace::stepBy(int steps) {
  passList_->selectRow(std::clamp(step_ + steps, 0, passes_.rowCount() - 1));
}

void GraphWorkspace::showStep(int step) {
  if (step < 0) {
    return;
  }
  step_ = step;
  rewrites_.setStep(model_, step);
  rewritePanel_->setTitle(step == 0 ? tr("Rewrites") : tr("Rewrites (%L1)").arg(rewrites_.rowCount()));
  rewriteList_->setPlaceholder(step == 0 ? tr("Choose a pass, or press Down, to see what it changed.")
                                         : tr("This pass found nothing to change."));
  layoutJob_.start([model = model_, step](
                       const JobContext& job) { return compareStep(model->steps, step, job.progress.stop); },
                   [this](StepComparison comparison) { showComparison(std::move(comparison)); });
}

void GraphWorkspace::showComparison(StepComparison comparison) {
  heights_ = std::move(comparison.heights);
  beforePanel_->setVisible(step_ > 0);
  sides_->refresh();  // The canvases need their sizes now, to scroll to a node.
  afterPanel_->setTitle(step_ == 0 ? tr("As imported")
                                   : tr("After: %1").arg(PassListModel::titleOf(model_->steps[step_].pass)));
  before_->setScene(std::move(comparison.before));
  after_->setScene(std::move(comparison.after));
  keepTogether(after_);
  inspector_->setFacts({});

  if (followed_ && model_->steps[step_].graph.contains(*followed_)) {
    selectNode(after_, *followed_);
  } else if (followed_ && step_ > 0 && model_->steps[step_ - 1].graph.contains(*followed_)) {
    selectNode(before_, *followed_);
  } else if (rewrites_.rowCount() > 0) {
    const int row = std::max(0, rewriteList_->currentIndex().row());
    rewriteList_->selectRow(row);
    showRewrite(row);
  }
  revealSelection();
}

// While a layout is under way the canvases still show another step, so picking waits for showComparison().
void GraphWorkspace::showRewrite(int row) {
  if (row < 0 || layoutJob_.isRunning()) {
    return;
  }
  const Rewrite& rewrite = model_->steps[step_].rewrites[row];
  clearSelection();
  before_->select(rewrite.before);
  after_->select(rewrite.after);
  if (!rewrite.after.empty() && model_->steps[step_].graph.contains(rewrite.after.back())) {
    inspector_->setFacts(describeNode(*model_, step_, rewrite.after.back()));
  } else if (!rewrite.before.empty()) {
    inspector_->setFacts(describeNode(*model_, step_ - 1, rewrite.before.back()));
  }
  revealSelection();
}

void GraphWorkspace::selectNode(const GraphCanvas* side, NodeId node) {
  if (layoutJob_.isRunning()) {
    return;
  }
  followed_ = node;
  const PassStep& step = model_->steps[step_];
  before_->select(side == before_ ? std::vector{node} : counterpartsBefore(step, node));
  after_->select(side == after_ ? std::vector{node} : counterpartsAfter(step, node));
  inspector_->setFacts(describeNode(*model_, stepOf(side), node));
}

void GraphWorkspace::clearSelection() {
  followed_.reset();
  before_->select({});
  after_->select({});
  inspector_->setFacts({});
}

void GraphWorkspace::activateNode(const GraphCanvas* side, NodeId node) {
  if (layoutJob_.isRunning()) {
    return;
  }
  if (const std::optional<int> task = taskOfNode(*model_, model_->steps[stepOf(side)].graph.node(node))) {
    emit taskActivated(*task);
  }
}

void GraphWorkspace::revealSelection() {
  if (!before_->showsSelection()) {
    before_->centerOnSelection();
  }
  if (!after_->showsSelection()) {
    // If the other side has a selection to keep in view, it must not follow.
    const QSignalBlocker alone(before_->selectedBoxes().empty() ? nullptr : after_);
    after_->centerOnSelection();
  }
}

void GraphWorkspace::keepTogether(const GraphCanvas* leader) {
  const bool beforeLeads = leader == before_;
  GraphCanvas* follower = beforeLeads ? after_ : before_;
  const QSignalBlocker noEcho(follower);
  follower->follow(*leader,
                   [&](double y) { return beforeLeads ? heights_.toAfter(y) : heights_.toBefore(y); });
}

void GraphWorkspace::fitGraph() { after_->setZoom(std::min(before_->zoomToFit(), after_->zoomToFit())); }

}  // namespace hone
