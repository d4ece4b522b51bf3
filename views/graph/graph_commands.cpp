// The graph workspace's tool bar and menu, and what their commands do.

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QDir>
#include <QMenu>
#include <QStackedWidget>
#include <QToolButton>

#include "codegen/targets.h"
#include "views/common/file_dialog.h"
#include "views/common/icons.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/graph/graph_workspace.h"
#include "views/graph/panels/comparison_view.h"
#include "views/graph/panels/pass_panel.h"
#include "views/graph/panels/search_box.h"
#include "views/graph/panels/step_diff.h"
#include "views/graph/scene/scene_painter.h"

namespace hone {
namespace {

constexpr double kZoomStep = 1.25;

// The scopes that can still be folded around a box, outermost first.
std::vector<std::string_view> scopesAround(const SceneBox* box) {
  std::vector<std::string_view> scopes = enclosingScopes(box != nullptr ? box->scope : std::string_view());
  if (!scopes.empty() && box->kind == SceneBox::Kind::Scope) {
    scopes.pop_back();
  }
  return scopes;
}

}  // namespace

QAction* GraphWorkspace::addCommand(const char* id, const QString& text, const QKeySequence& keys,
                                    std::function<void()> run) {
  QAction* action = makeAction(this, id, text, keys);
  connect(action, &QAction::triggered, this, std::move(run));
  addAction(action);
  return action;
}

QAction* GraphWorkspace::addSwitch(const char* id, const QString& text, const QKeySequence& keys,
                                   std::function<void(bool)> set) {
  QAction* action = makeAction(this, id, text, keys);
  action->setCheckable(true);
  connect(action, &QAction::triggered, this, std::move(set));
  addAction(action);
  return action;
}

QWidget* GraphWorkspace::makeToolBar() {
  auto* bar = new QFrame;
  setRole(bar, "bar");
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(6, 3, 6, 4);
  row->setSpacing(2);
  const auto addButton = [row](QAction* action, const char* iconName) {
    row->addWidget(makeIconButton(action, iconName));
  };
  const auto endGroup = [this, row] {
    auto* separator = new QAction(this);
    separator->setSeparator(true);
    addAction(separator);
    row->addSpacing(8);
  };

  addButton(
      addCommand("previousPass", tr("&Previous Pass"), Qt::ALT | Qt::Key_Up, [this] { passes_->stepBy(-1); }),
      "left");
  addButton(addCommand("nextPass", tr("&Next Pass"), Qt::ALT | Qt::Key_Down, [this] { passes_->stepBy(1); }),
            "right");
  endGroup();

  row->addWidget(search_, 1);
  addCommand("findNode", tr("&Find Node"), QKeySequence::Find, [this] { search_->focusQuery(); });
  addCommand("findNextNode", tr("Find Ne&xt"), Qt::Key_F3, [this] { search_->stepBy(1); });
  addCommand("findPreviousNode", tr("Find Pre&vious"), Qt::SHIFT | Qt::Key_F3,
             [this] { search_->stepBy(-1); });
  openKernel_ = addCommand("openKernel", tr("Open &Kernel"), {}, [this] {
    if (const std::optional<int> task = document().selection().task()) {
      document().selection().showTask(*task);
    }
  });
  endGroup();

  addCutCommands();
  endGroup();

  foldDepth_->setObjectName("foldDepth");
  foldDepth_->setAccessibleName(tr("Fold by name scope"));
  foldDepth_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  connect(foldDepth_, &QComboBox::activated, this, [this](int depth) {
    folding_ = Folding(depth);
    redraw();
  });
  row->addWidget(foldDepth_);
  fold_ =
      addCommand("foldScope", tr("Fo&ld Scope"), Qt::CTRL | Qt::Key_BracketLeft, [this] { foldSelection(); });
  unfold_ = addCommand("unfoldScope", tr("&Unfold Scope"), Qt::CTRL | Qt::Key_BracketRight,
                       [this] { activateSelection(); });
  endGroup();

  heat_ = addSwitch("showHeat", tr("&Measured Time"), Qt::CTRL | Qt::SHIFT | Qt::Key_H,
                    [this](bool shown) { showHeat(shown); });
  addButton(heat_, "heat");
  addButton(addSwitch("showAsText", tr("&Text Diff"), Qt::CTRL | Qt::Key_D,
                      [this](bool asText) { showAsText(asText); }),
            "diff");
  QAction* minimap =
      addSwitch("showMinimap", tr("Minim&ap"), {}, [this](bool shown) { view_->setMinimapsVisible(shown); });
  minimap->setChecked(true);
  addButton(minimap, "map");
  endGroup();

  addButton(addCommand("zoomOut", tr("Zoom &Out"), Qt::CTRL | Qt::Key_Minus,
                       [this] { view_->zoomBy(1 / kZoomStep); }),
            "zoom-out");
  QAction* zoomIn =
      addCommand("zoomIn", tr("Zoom &In"), Qt::CTRL | Qt::Key_Plus, [this] { view_->zoomBy(kZoomStep); });
  zoomIn->setShortcuts({zoomIn->shortcut(), Qt::CTRL | Qt::Key_Equal});
  addButton(zoomIn, "zoom-in");
  QAction* actualSize =
      addCommand("actualSize", tr("Actual Si&ze"), Qt::CTRL | Qt::Key_0, [this] { view_->setZoom(1); });
  actualSize->setIconText(QStringLiteral("1:1"));
  QToolButton* actualSizeButton = makeButton(actualSize);
  actualSizeButton->setAutoRaise(true);
  row->addWidget(actualSizeButton);
  addButton(addCommand("fitGraph", tr("Fit &Whole Graph"), Qt::CTRL | Qt::Key_9, [this] { view_->fit(); }),
            "fit");
  endGroup();

  exports_ = {
      addCommand("exportSvg", tr("Export Graph as &SVG…"), {}, [this] { askToExport(ImageFormat::Svg); }),
      addCommand("exportPng", tr("Export Graph as PN&G…"), {}, [this] { askToExport(ImageFormat::Png); })};
  QToolButton* exportButton =
      makeIconButton(makeAction(this, "exportGraph", tr("Export Graph as a Picture")), "image");
  auto* formats = new QMenu(exportButton);
  formats->addActions(exports_);
  connect(exportButton, &QToolButton::clicked, formats, [formats, exportButton] {
    formats->popup(exportButton->mapToGlobal(exportButton->rect().bottomLeft()));
  });
  row->addWidget(exportButton);
  endGroup();

  // A measurement that ends without a profile was cancelled, or has failed.
  connect(
      &document().profiler().job(), &Job::stateChanged, this,
      [this] {
        if (!document().profiler().job().isRunning() && !document().profiler().profile() && !wantsProfile_) {
          heat_->setChecked(false);
        }
      },
      Qt::QueuedConnection);
  return bar;
}

void GraphWorkspace::updateCommands() {
  const SceneBox* box = isCurrent() ? view_->selectedBox() : nullptr;
  fold_->setEnabled(!scopesAround(box).empty());
  unfold_->setEnabled(box != nullptr && box->kind == SceneBox::Kind::Scope);
  openKernel_->setEnabled(document().selection().task().has_value());
  updateCutCommands();
  for (QAction* action : exports_) {
    action->setEnabled(isCurrent());
  }
}

void GraphWorkspace::showAsText(bool asText) {
  pages_->setCurrentWidget(asText ? static_cast<QWidget*>(text_) : view_);
  text_->showStep(asText ? model_ : nullptr, step_);
  showDetails();
}

void GraphWorkspace::showHeat(bool shown) {
  if (shown && !hostCanRun(document().target())) {
    document().messages().report(tr("Could not measure the kernels"),
                                 {tr("This machine cannot run code for the chosen target.")});
    shown = false;
  }
  heat_->setChecked(shown);
  wantsProfile_ = shown && !document().profiler().profile();
  measureIfWanted();
  redraw();
}

// A measurement waits for whatever else is timing code.
void GraphWorkspace::measureIfWanted() {
  if (wantsProfile_ && (document().profiler().canMeasure() || document().profiler().job().isRunning())) {
    wantsProfile_ = false;
    document().profiler().measure();
  }
}

void GraphWorkspace::offerFoldDepths() {
  size_t deepest = 0;
  for (size_t node = 0; model_ && node < model_->scopes.size(); ++node) {
    deepest = std::max(deepest, enclosingScopes(model_->scopes[node]).size());
  }
  foldDepth_->clear();
  foldDepth_->addItem(icon("fold"), tr("Not folded"));
  for (size_t depth = 1; depth <= deepest; ++depth) {
    foldDepth_->addItem(icon("fold"), tr("Fold to level %L1").arg(depth));
  }
  foldDepth_->setEnabled(deepest > 0);
  foldDepth_->setToolTip(deepest > 0 ? tr("Draws each module of the model as one box")
                                     : tr("This model's nodes have no name scopes"));
}

void GraphWorkspace::setFolded(const std::string& scope, bool folded) {
  if (folded) {
    folding_.fold(scope);
  } else {
    folding_.unfold(scope);
  }
  redraw();
}

// The innermost scope that holds more than this one box.
void GraphWorkspace::foldSelection() {
  const SceneBox* selected = view_->selectedBox();
  const std::vector<std::string_view> scopes = scopesAround(selected);
  const Scene& scene = view_->prefersBefore() ? *view_->comparison().before : *view_->comparison().after;
  for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
    const auto isNeighbourWithin = [&](ptrdiff_t offset) {
      const ptrdiff_t box = selected - scene.boxes.data() + offset;
      return box >= 0 && box < std::ssize(scene.boxes) &&
             std::ranges::count(enclosingScopes(scene.boxes[box].scope), *scope) > 0;
    };
    if (isNeighbourWithin(-1) || isNeighbourWithin(1)) {
      setFolded(std::string(*scope), true);
      return;
    }
  }
}

void GraphWorkspace::activateSelection() {
  const SceneBox* box = isCurrent() ? view_->selectedBox() : nullptr;
  if (box == nullptr) {
    return;
  }
  if (box->kind != SceneBox::Kind::Scope) {
    openKernel_->trigger();
    return;
  }
  // A scope whose one part is another scope opens down to where there is something new to see.
  const Scene& scene = view_->prefersBefore() ? *view_->comparison().before : *view_->comparison().after;
  const Graph& graph = model_->steps[view_->prefersBefore() ? step_ - 1 : step_].graph;
  std::vector<std::string_view> shared = enclosingScopes(scopeOf(*model_, graph.node(box->node)));
  for (const NodePtr& node : graph.nodes()) {
    const std::string_view scope = scopeOf(*model_, *node);
    if (node->op != kConstantOp && &scene.boxes[scene.boxOfNode.at(node->id)] == box &&
        scope.starts_with(box->scope)) {
      shared.erase(std::ranges::mismatch(shared, enclosingScopes(scope)).in1, shared.end());
    }
  }
  for (const std::string_view scope : shared) {
    folding_.unfold(std::string(scope));
  }
  setFolded(box->scope, false);
}

void GraphWorkspace::showMenu(const QPoint& screenPoint) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addActions({openKernel_, unfold_});
  for (const std::string_view scope : scopesAround(isCurrent() ? view_->selectedBox() : nullptr)) {
    const QString name = toQString(scope).simplified().replace('&', QStringLiteral("&&"));
    menu->addAction(tr("Fold %1").arg(name), this,
                    [this, scope = std::string(scope)] { setFolded(scope, true); });
  }
  menu->addSeparator();
  menu->addActions({cut_, addOutput_, restoreOutputs_, makeInput_, restoreInputs_});
  menu->addSeparator();
  menu->addActions(exports_);
  menu->popup(screenPoint);
}

void GraphWorkspace::askToExport(ImageFormat format) {
  const QString suffix = format == ImageFormat::Svg ? QStringLiteral("svg") : QStringLiteral("png");
  const QFileInfo model(document().file());
  const QString name = model.completeBaseName() + '-' + toQString(model_->steps[step_].pass) + '.' + suffix;
  QFileDialog* dialog =
      makeSaveDialog(this, tr("Export Graph as a Picture"), model.dir().filePath(name),
                     format == ImageFormat::Svg ? tr("SVG pictures (*.svg)") : tr("PNG pictures (*.png)"));
  connect(dialog, &QFileDialog::fileSelected, this,
          [this, format](const QString& file) { exportTo(file, format); });
  present(dialog);
}

void GraphWorkspace::exportTo(const QString& file, ImageFormat format) {
  if (!view_->comparison().after) {
    return;
  }
  exportJob_.start([scene = view_->comparison().after,
                    request = ImageRequest{file, format, theme(), font(), document().inputFiles()}](
                       const JobContext& job) { return exportImage(*scene, request, job.progress); },
                   [this, file](double scale) {
                     const QString note =
                         tr("The graph is too large for a PNG to show all its text. An SVG does.");
                     document().messages().announce(
                         tr("Exported the graph"), scale < kLeastScaleForDetails ? file + '\n' + note : file);
                   });
}

}  // namespace hone
