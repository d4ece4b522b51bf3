#include "views/graph/panels/pass_panel.h"

#include <QBoxLayout>
#include <QLabel>

#include "driver/inspect/memory_timeline.h"
#include "views/common/document.h"
#include "views/common/flat_model.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

PassPanel::PassPanel(Document& document)
    : document_(document), list_(new Table("passList", &passes_)), outcome_(makeLabel({}, "muted")) {
  list_->setAccessibleName(tr("Passes"));
  list_->setIconSize({14, 14});
  outcome_->setObjectName("passOutcome");
  outcome_->setWordWrap(true);
  outcome_->setContentsMargins(8, 4, 8, 4);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(list_, 1);
  column->addWidget(outcome_);
  setFocusProxy(list_);

  connect(list_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex& current) {
            if (current.isValid()) {
              document_.selection().selectStep(current.row());
            }
          });
  // Space acts on the current cell, which must be the one with the check box.
  connect(list_, &Table::clicked, this, [this](const QModelIndex& index) { list_->selectRow(index.row()); });
  connect(&passes_, &PassListModel::switched, this, [this](const QString& pass, bool enabled) {
    document_.setPassEnabled(pass.toStdString(), enabled);
  });
  connect(&document, &Document::modelChanged, this, &PassPanel::showModel);
  connect(&document.selection(), &LinkedSelection::changed, this, &PassPanel::showStep);
  connect(&document, &Document::settingsChanged, this,
          [this] { passes_.setDisabled(document_.settings().opening.disabledPasses); });
}

void PassPanel::setHidesIdle(bool hides) {
  hidesIdle_ = hides;
  showStep();
}

void PassPanel::stepBy(int direction) {
  for (int row = document_.selection().step() + direction; row >= 0 && row < passes_.rowCount();
       row += direction) {
    if (!list_->isRowHidden(row, {})) {
      document_.selection().selectStep(row);
      return;
    }
  }
}

void PassPanel::showModel() {
  passes_.setModel(document_.drawn());
  passes_.setDisabled(document_.settings().opening.disabledPasses);
  showStep();
  showOutcome();
}

void PassPanel::showStep() {
  const int step = document_.selection().step();
  for (int row = 0; row < passes_.rowCount(); ++row) {
    list_->setRowHidden(row, {}, hidesIdle_ && row != step && passes_.isIdle(row));
  }
  if (list_->currentIndex().row() != step) {
    list_->selectRow(step);
  }
}

void PassPanel::showOutcome() {
  const ModelPtr& model = document_.model();
  if (!model) {
    withAllPasses_.reset();
    if (const ModelPtr& preview = document_.preview(); preview && hasUnsupportedNodes(*preview)) {
      outcome_->setText(
          tr("The marked operators are not supported. To compile the rest, right-click a node before them "
             "and cut the model there."));
    } else {
      outcome_->setText(preview ? tr("Running the passes…") : QString());
    }
    return;
  }
  Outcome now;
  for (const NodePtr& node : document_.drawn()->finalGraph().nodes()) {
    if (node->op == kKernelOp) {
      ++now.kernels;
    }
  }
  now.arenaBytes = memoryTimelineOf(*model).arenaBytes;
  Project source{.model = model->file, .opening = document_.settings().opening};
  source.opening.disabledPasses.clear();
  if (model->disabledPasses.empty()) {
    withAllPasses_ = now;
    withAllPassesOf_ = source;
  }
  QString text = tr("Kernel calls: %L1 · Memory: %2").arg(now.kernels).arg(formatBytes(now.arenaBytes));
  if (!model->disabledPasses.empty() && withAllPasses_ && withAllPassesOf_ == source) {
    text += '\n' + tr("With every pass: %L1 · %2")
                       .arg(withAllPasses_->kernels)
                       .arg(formatBytes(withAllPasses_->arenaBytes));
  }
  outcome_->setText(text);
}

}  // namespace hone
