#include "app/studio/files.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

#include "app/studio/settings_dialog.h"
#include "driver/shape_text.h"
#include "store/copy_records.h"
#include "support/error.h"
#include "views/common/settings.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

InputSizes inputsOf(const Model& model) {
  InputSizes shapes;
  if (model.file.extension() != ".hk") {
    for (const NodePtr& input : model.steps[0].graph.inputs()) {
      InputSize& size = shapes[input->name];
      for (const Expr& dimension : input->type.shape) {
        size.declared << toQString(dimensionText(dimension, model.dimensionNames));
        size.typical << QString::number(typicalExtent(dimension));
      }
      size.isOpen = hasSymbols(input->type.shape);
    }
  }
  return shapes;
}

}  // namespace

Files::Files(Document& document, QWidget* window) : document_(document), window_(window) {
  document.track({&saveJob_, "cancelSave", tr("Saving"), tr("Could not save the project")});
  connect(&document, &Document::modelChanged, this, &Files::followModel);
  connect(&document, &Document::settingsChanged, this, &Files::remember);
  connect(&document.openJob(), &Job::failed, this, &Files::reportOpenProblem);
  connect(&watcher_, &FileWatcher::changed, this, &Files::changedOnDisk);
}

bool Files::isModified() const {
  return !project_.file.isEmpty() && document_.settings() != project_.contents;
}

void Files::askForFile() {
  auto* dialog = new QFileDialog(window_, tr("Open"), QFileInfo(recentFiles().value(0)).path(),
                                 tr("Models and projects (*.onnx *.cfg *.hk *.hone);;All files (*)"));
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this, &Files::open, Qt::QueuedConnection);
  present(dialog);
}

void Files::open(const QString& file) {
  settleChanges([this, file] { read(QFileInfo(file).absoluteFilePath()); });
}

void Files::read(const QString& file) {
  if (toPath(file).extension() != kProjectExtension) {
    requested_ = {.contents = loadModelSettings(file)};
    document_.open(requested_.contents);
    return;
  }
  try {
    requested_ = {file, readProject(toPath(file))};
  } catch (const UserError& error) {
    emit openFailed(tr("Could not open %1").arg(QFileInfo(file).fileName()), {toQString(error.what())},
                    false);
    return;
  }
  Project settings = requested_.contents;
  if (settings.tuningRecords.empty()) {
    settings.tuningRecords = toPath(defaultRecordsFile(pathText(settings.model)));
  }
  document_.open(settings);
}

void Files::reload() {
  bool projectChanged = false;
  try {
    projectChanged = !project_.file.isEmpty() && readProject(toPath(project_.file)) != project_.contents;
  } catch (const UserError&) {
    projectChanged = QFileInfo::exists(project_.file);  // Opening it says what is wrong.
  }
  if (projectChanged) {
    open(project_.file);
  } else {
    requested_ = project_;
    document_.reload();
  }
}

void Files::close() {
  settleChanges([this] {
    project_ = {};
    beforePreview_ = {};
    document_.close();
  });
}

// A preview is the first sign of a requested file. If its passes fail, the earlier file comes back.
void Files::followModel() {
  const bool wasPreviewing = std::exchange(previewing_, document_.preview() != nullptr);
  if (previewing_) {
    if (!wasPreviewing) {
      beforePreview_ = project_;
    }
    if (requested_.contents.model == document_.settings().model) {  // Or else a view asked for a reload.
      project_ = requested_;
    }
  } else if (wasPreviewing && document_.isRestoring()) {
    project_ = beforePreview_;
  } else if (document_.model()) {
    if (wasPreviewing) {
      addRecentFile(project_.file.isEmpty() ? document_.file() : project_.file);
    }
    remember();
  }
  watch();
  emit projectChanged();
}

void Files::remember() {
  if (document_.isReady() && project_.file.isEmpty()) {
    saveModelSettings(document_.settings());
  }
  emit projectChanged();
}

void Files::watch() {
  QStringList files = {document_.file(), project_.file};
  files.removeAll(QString());
  watcher_.watch(files);
}

void Files::reportOpenProblem(const Problem& problem) {
  openProblem_ = problem;
  const Project& request = document_.lastRequest();
  if (request.model != requested_.contents.model) {
    requested_ = project_;  // A view asked for the reload, and what we last asked for is history.
  }
  const std::optional<QString> example = shapesAskedFor(problem);
  if ((example && !example->isEmpty()) || problem.message.contains("with --weights")) {
    mendSettings();
    return;
  }
  // Settings that were given, or remembered, may be what is wrong even if the message does not say so.
  emit openFailed(tr("Could not open %1").arg(pathText(request.model.filename())), problem,
                  request.model.extension() == ".cfg" ||
                      !opensAlike(request, {.disabledPasses = request.disabledPasses}) ||
                      request.target != "host");
}

void Files::mendSettings() {
  Project request = document_.lastRequest();
  QString reason = openProblem_.message;
  if (const QString example = shapesAskedFor(openProblem_).value_or(""); !example.isEmpty()) {
    request.inputShapes = example.toStdString();
    reason = tr("Hone needs to know more about this model's shapes, so check these.");
  }
  auto* dialog = new SettingsDialog(request, {}, reason, window_);
  connect(dialog, &QDialog::accepted, this, [this, dialog] { document_.open(dialog->project()); });
  present(dialog);
}

void Files::editSettings() {
  auto* dialog = new SettingsDialog(document_.settings(), inputsOf(*document_.model()), {}, window_);
  requested_ = project_;
  connect(dialog, &QDialog::accepted, this, [this, dialog] { document_.setSettings(dialog->project()); });
  present(dialog);
}

void Files::save() {
  if (project_.file.isEmpty()) {
    saveAs();
  } else {
    write(project_.file);
  }
}

void Files::saveAs() {
  const QFileInfo current(project_.file.isEmpty() ? document_.file() : project_.file);
  const QString folder = QFileInfo(current.path()).isWritable() ? current.path() : QDir::homePath();
  auto* dialog = new QFileDialog(window_, tr("Save Project"), folder, tr("Hone projects (*.hone)"));
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix("hone");
  dialog->selectFile(current.completeBaseName() + ".hone");
  connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) {
    // "net-1.5" has a suffix as far as the dialog can tell.
    saveWithRecords(file.endsWith(".hone") ? file : file + ".hone");
  });
  present(dialog);
}

// Records in the user's data folder would stay behind when the project moves, so it gets a copy.
void Files::saveWithRecords(const QString& file) {
  if (document_.recordsFile() != defaultRecordsFile(document_.file()) || document_.isTiming() ||
      !QFileInfo(QFileInfo(file).path()).isWritable()) {
    write(file);
    return;
  }
  const QString stem = QFileInfo(file).dir().filePath(QFileInfo(file).completeBaseName());
  QString copy = stem + ".db";
  for (int number = 2; QFileInfo::exists(copy); ++number) {
    copy = QStringLiteral("%1-%2.db").arg(stem, QString::number(number));
  }
  saveJob_.start(
      [from = document_.settings().tuningRecords, to = toPath(copy)](const JobContext&) {
        if (std::filesystem::exists(from)) {
          copyRecords(from, to);
        }
        return to;
      },
      [this, file](const std::filesystem::path& records) {
        // The model by itself keeps its own records, so the project comes first.
        project_.file = file;
        Project moved = document_.settings();
        moved.tuningRecords = records;
        document_.setSettings(moved);
        write(file);
      });
}

bool Files::write(const QString& file) {
  try {
    writeProject(document_.settings(), toPath(file));
  } catch (const UserError& error) {
    document_.report(tr("Could not save the project"), {toQString(error.what())});
    return false;
  }
  addRecentFile(file);
  document_.log(tr("Saved %1").arg(file));
  project_ = {file, document_.settings()};
  requested_ = project_;
  watch();
  emit projectChanged();
  return true;
}

void Files::settleChanges(const std::function<void()>& proceed) {
  if (!isModified()) {
    proceed();
    return;
  }
  auto* box = new QMessageBox(QMessageBox::Question, tr("Save Project"),
                              tr("Save the changes to %1?").arg(QFileInfo(project_.file).fileName()),
                              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
  box->setTextFormat(Qt::PlainText);
  box->button(QMessageBox::Save)->setObjectName("saveChanges");
  box->button(QMessageBox::Discard)->setObjectName("discardChanges");
  box->button(QMessageBox::Cancel)->setObjectName("keepEditing");
  connect(box, &QMessageBox::finished, this, [this, proceed](int answer) {
    if (answer == QMessageBox::Discard || (answer == QMessageBox::Save && write(project_.file))) {
      proceed();
    }
  });
  present(box);
}

}  // namespace hone
