#include "views/tuning/runs_panel.h"

#include <QAction>
#include <QInputDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QScopedValueRollback>
#include <algorithm>

#include "driver/tune/runs.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/tuning/labels.h"

namespace hone {

RunsPanel::RunsPanel(Document& document)
    : document_(document),
      table_(new Table("runs", &runs_, RunsModel::Name)),
      resume_(makeAction(this, "resumeRun", tr("Res&ume Run"))),
      rename_(makeAction(this, "renameRun", tr("Re&name Run…"), Qt::Key_F2)),
      delete_(makeAction(this, "deleteRuns", tr("&Delete Runs…"), QKeySequence::Delete)),
      useAlone_(makeAction(this, "useRunAlone", tr("Use &Only This Run's Records"))) {
  fillWith(this, table_);
  setFocusProxy(table_);
  table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  table_->setPlaceholder(tr("Runs are kept here. Select several to compare them."));
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  useAlone_->setCheckable(true);
  delete_->setShortcutContext(Qt::WidgetShortcut);
  addActions({resume_, rename_, useAlone_});
  table_->addActions({resume_, rename_, useAlone_, delete_});

  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
    if (!selecting_) {
      emit selectionChanged();
    }
  });
  connect(this, &RunsPanel::selectionChanged, this, &RunsPanel::updateActions);
  connect(resume_, &QAction::triggered, this, [this] { emit resumeRequested(*onlySelected()); });
  connect(rename_, &QAction::triggered, this, &RunsPanel::askForName);
  connect(delete_, &QAction::triggered, this, &RunsPanel::askToDelete);
  connect(useAlone_, &QAction::triggered, this,
          [this](bool alone) { document_.setRun(alone ? std::optional(onlySelected()->id) : std::nullopt); });
  connect(&document, &Document::modelChanged, this, &RunsPanel::reload);
  connect(&document, &Document::recordsChanged, this, &RunsPanel::reload);
  connect(&document, &Document::activityChanged, this, &RunsPanel::updateActions);
  connect(&document, &Document::settingsChanged, this, &RunsPanel::updateActions);
  // The document reports records that cannot be read.
  connect(&listJob_, &Job::failed, this, [this] { setRuns({}); });
  connect(&editJob_, &Job::stateChanged, this, &RunsPanel::updateActions);
  connect(&editJob_, &Job::failed, this, [this](const Problem& problem) {
    document_.messages().report(tr("Could not change the run"), problem);
    document_.notifyRecordsChanged();
  });
  updateActions();
}

void RunsPanel::reload() {
  const QString file = document_.model() ? document_.recordsFile() : QString();
  if (std::exchange(file_, file) != file) {
    setRuns({});
  }
  listJob_.start(
      [database = toPath(file)](const JobContext& /*context*/) {
        return std::filesystem::exists(database) ? listRuns(database) : std::vector<RunSummary>();
      },
      [this](std::vector<RunSummary> runs) { setRuns(std::move(runs)); });
}

void RunsPanel::setRuns(std::vector<RunSummary> runs) {
  std::vector<int64_t> selected = selectedRuns();
  runs_.setRuns(std::move(runs));
  std::erase_if(selected, [this](int64_t run) { return !runs_.rowOf(run); });
  if (selected.empty() && runs_.rowCount() > 0) {
    selected = {runs_.at(0).id};
  }
  select(selected);
}

std::vector<int64_t> RunsPanel::selectedRuns() const {
  std::vector<int64_t> selected;
  for (const QModelIndex& index : table_->selectionModel()->selectedRows()) {
    selected.push_back(runs_.at(index.row()).id);
  }
  std::ranges::sort(selected);
  return selected;
}

void RunsPanel::select(const std::vector<int64_t>& runs) {
  {
    const QScopedValueRollback once(selecting_, true);
    table_->clearSelection();
    for (const int64_t run : runs) {
      if (const std::optional<int> row = runs_.rowOf(run)) {
        table_->selectionModel()->setCurrentIndex(runs_.index(*row, 0),
                                                  QItemSelectionModel::Select | QItemSelectionModel::Rows);
      }
    }
  }
  emit selectionChanged();
}

void RunsPanel::update(const RunSummary& run) {
  // The run before a new one has ended, and a list that is being read may lack the new one.
  if (!runs_.rowOf(run.id)) {
    reload();
  }
  runs_.update(run);
}

const RunSummary* RunsPanel::onlySelected() const {
  const QModelIndexList rows = table_->selectionModel()->selectedRows();
  return rows.size() == 1 ? &runs_.at(rows.front().row()) : nullptr;
}

void RunsPanel::updateActions() {
  const RunSummary* run = onlySelected();
  const std::vector<int64_t> selected = selectedRuns();
  const bool anyIsLive =
      std::ranges::any_of(selected, [this](int64_t id) { return runs_.at(*runs_.rowOf(id)).isLive; });
  const bool editable = !selected.empty() && !anyIsLive && !editJob_.isRunning();
  resume_->setEnabled(run != nullptr && editable && run->state != "finished" && document_.canStartTiming());
  rename_->setEnabled(run != nullptr && editable);
  delete_->setEnabled(editable);
  useAlone_->setEnabled(run != nullptr);
  useAlone_->setChecked(run != nullptr && run->id == document_.settings().run);
  runs_.setExportedRun(document_.settings().run);
}

void RunsPanel::askForName() {
  const RunSummary& run = *onlySelected();
  auto* dialog = new QInputDialog(this);
  dialog->setWindowTitle(tr("Rename Run"));
  dialog->setLabelText(tr("Name of run %1:").arg(run.id));
  dialog->setTextValue(toQString(run.name));
  connect(&document_, &Document::modelChanged, dialog, &QDialog::reject);
  connect(dialog, &QInputDialog::textValueSelected, this, [this, id = run.id](const QString& name) {
    edit([id, name = name.trimmed().toStdString()](const std::filesystem::path& database) {
      renameRun(database, id, name);
    });
  });
  present(dialog);
}

void RunsPanel::askToDelete() {
  const std::vector<int64_t> runs = selectedRuns();
  QStringList names;
  for (const int64_t run : runs) {
    names << QString::number(run) + ": " + Labels::run(runs_.at(*runs_.rowOf(run)));
  }
  auto* dialog = new QMessageBox(QMessageBox::Warning, tr("Delete Runs"), {}, QMessageBox::Cancel, this);
  dialog->setTextFormat(Qt::PlainText);
  dialog->setText(tr("Delete these runs, with their trials and schedules? This cannot be undone.") + "\n\n" +
                  names.mid(0, 12).join('\n') + (names.size() > 12 ? "\n…" : ""));
  QPushButton* confirm = dialog->addButton(tr("Delete"), QMessageBox::DestructiveRole);
  confirm->setObjectName("confirmDeletion");
  dialog->setDefaultButton(QMessageBox::Cancel);
  connect(&document_, &Document::modelChanged, dialog, &QDialog::reject);
  connect(confirm, &QPushButton::clicked, this, [this, runs] {
    if (std::ranges::find(runs, document_.settings().run) != runs.end()) {
      document_.setRun(std::nullopt);
    }
    edit([runs](const std::filesystem::path& database) {
      for (const int64_t run : runs) {
        deleteRun(database, run);
      }
    });
  });
  present(dialog);
}

void RunsPanel::edit(std::function<void(const std::filesystem::path&)> change) {
  editJob_.start(
      [change = std::move(change), database = toPath(file_)](const JobContext& /*context*/) {
        change(database);
        return true;
      },
      [this](bool /*done*/) { document_.notifyRecordsChanged(); });
}

}  // namespace hone
