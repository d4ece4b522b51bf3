// Opening, reloading and closing models and projects.

#include "app/studio/files.h"

#include "app/studio/settings_dialog.h"
#include "driver/project/merge_work.h"
#include "driver/project/project_file.h"
#include "support/error.h"
#include "support/extension.h"
#include "views/common/file_dialog.h"
#include "views/common/settings.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

using LostWith = TrackedJob::LostWith;

constexpr std::chrono::milliseconds kRememberAfter{500};

}  // namespace

Files::Files(Document& document, QWidget* window) : document_(document), window_(window) {
  document.jobs().track({&saveJob_, "cancelSave", tr("Saving"), tr("Could not save the project")});
  connect(&document, &Document::modelChanged, this, &Files::followModel);
  connect(&document, &Document::settingsChanged, this, [this] {
    remember();
    emit projectChanged();
  });
  // Work changes with every key, which is too often to write a file.
  rememberTimer_.setSingleShot(true);
  rememberTimer_.setInterval(kRememberAfter);
  connect(&rememberTimer_, &QTimer::timeout, this, &Files::remember);
  connect(&document, &Document::workChanged, this, [this] {
    rememberTimer_.start();
    emit projectChanged();
  });
  connect(&document.openJob(), &Job::failed, this, &Files::reportOpenProblem);
  connect(&watcher_, &FileWatcher::changed, this, &Files::changedOnDisk);
}

void Files::askForFile() {
  QFileDialog* dialog = makeFileDialog(window_, tr("Open"), QFileInfo(recentFiles().value(0)).path(),
                                       tr("Models and projects (*.onnx *.cfg *.hk *.hone);;All files (*)"));
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this, &Files::open, Qt::QueuedConnection);
  present(dialog);
}

void Files::open(const QString& file) {
  settleChanges(LostWith::Model, [this, file] { read(QFileInfo(file).absoluteFilePath()); });
}

void Files::read(const QString& file) {
  recovery_ = Recovery::None;
  if (!hasExtension(toPath(file), kProjectExtension)) {
    requested_ = {.contents = loadModelSettings(file)};
    document_.open(requested_.contents);
    return;
  }
  try {
    const Project project = readProject(toPath(file));
    requested_ = {file, project, project};
  } catch (const UserError& error) {
    emit openFailed(tr("Could not open %1").arg(QFileInfo(file).fileName()), {toQString(error.what())},
                    false);
    return;
  }
  if (Project& settings = requested_.contents; settings.tuningRecords.empty()) {
    settings.tuningRecords = toPath(defaultRecordsFile(pathText(settings.model)));
  }
  const std::optional<UnsavedChanges> unsaved = loadUnsavedChanges(file);
  if (!unsaved) {
    document_.open(requested_.contents);
  } else if (unsaved->saved == requested_.onDisk) {
    recovery_ = Recovery::Restored;
    document_.open(unsaved->changed);
  } else {
    recovery_ = Recovery::SetAside;
    document_.open(withWorkDoneMeanwhile(requested_.contents, unsaved->saved, unsaved->changed));
  }
}

bool Files::hasProjectChangedOnDisk() const {
  try {
    return !project_.file.isEmpty() && readProject(toPath(project_.file)) != project_.onDisk;
  } catch (const UserError&) {
    return QFileInfo::exists(project_.file);  // Opening it says what is wrong.
  }
}

void Files::reload() {
  if (hasProjectChangedOnDisk()) {
    open(project_.file);
  } else {
    requested_ = project_;
    document_.reload();
  }
}

void Files::close() {
  settleChanges(LostWith::Model, [this] {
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
    const Recovery recovery = std::exchange(recovery_, Recovery::None);
    if (recovery == Recovery::Restored && wasPreviewing && isModified()) {
      document_.messages().announce(tr("Changes that were never saved have been restored"),
                                    tr("Save the project to keep them, or close it and discard them."));
    } else if (recovery == Recovery::SetAside && wasPreviewing) {
      document_.messages().announce(
          tr("This project had unsaved changes, and its file has changed since"),
          tr("The file's settings are in use. Any other drafts and schedules of yours are in "
             "Kernels > Set-Aside Schedules."));
    }
    remember();
  }
  followProject();
}

void Files::followProject() {
  document_.setProjectFile(project_.file);
  QStringList files = {document_.file(), project_.file};
  files.removeAll(QString());
  watcher_.watch(files);
  emit projectChanged();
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
                  formatOf(request.model) == ModelFormat::Darknet ||
                      request.opening != ModelOptions{.disabledPasses = request.opening.disabledPasses} ||
                      request.target != "host");
}

void Files::mendSettings() {
  Project request = document_.lastRequest();
  QString reason = openProblem_.message;
  if (const QString example = shapesAskedFor(openProblem_).value_or(""); !example.isEmpty()) {
    request.opening.inputShapes = example.toStdString();
    reason = tr("Hone needs to know more about this model's shapes, so check these.");
  }
  auto* dialog = new SettingsDialog(request, nullptr, reason, window_);
  connect(dialog, &QDialog::accepted, this, [this, dialog] { retry(dialog->project()); });
  present(dialog);
}

// The user may have gone on working since the attempt failed.
void Files::retry(const Project& mended) {
  if (mended.model == document_.settings().model && requested_.file == project_.file &&
      requested_.onDisk == project_.onDisk) {
    Project current = document_.settings();
    current.opening = mended.opening;
    current.target = mended.target;
    current.threads = mended.threads;
    document_.open(current);
    return;
  }
  settleChanges(LostWith::Model, [this, mended, requested = requested_] {
    requested_ = requested;
    document_.open(mended);
  });
}

void Files::editSettings() {
  auto* dialog = new SettingsDialog(document_.settings(), document_.model().get(), {}, window_);
  requested_ = project_;
  connect(dialog, &QDialog::accepted, this, [this, dialog] { document_.setSettings(dialog->project()); });
  present(dialog);
}

}  // namespace hone
