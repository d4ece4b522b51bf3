// Saving projects, remembering what is not saved, and asking before any of it would be lost.

#include <QAbstractSpinBox>
#include <QApplication>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>

#include "app/studio/files.h"
#include "driver/project/project_file.h"
#include "store/copy_records.h"
#include "support/error.h"
#include "support/extension.h"
#include "support/replace_file.h"
#include "views/common/file_dialog.h"
#include "views/common/settings.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

// A field takes what was typed when it loses the focus, which a shortcut does not move.
void commitTyping() {
  QWidget* field = QApplication::focusWidget();
  if (qobject_cast<QAbstractSpinBox*>(field) != nullptr || qobject_cast<QLineEdit*>(field) != nullptr) {
    field->clearFocus();
    field->setFocus();
  }
}

// Cancel is its one button so far.
QMessageBox* makeQuestion(QWidget* window, const QString& title, const QString& text) {
  auto* box = new QMessageBox(QMessageBox::Question, title, text, QMessageBox::Cancel, window);
  box->setTextFormat(Qt::PlainText);
  box->button(QMessageBox::Cancel)->setObjectName("keepEditing");
  return box;
}

// `act` runs once the box has gone, since it may ask something else.
void onAnswer(QMessageBox* box, QPushButton* button, const char* id, const std::function<void()>& act) {
  button->setObjectName(id);
  QObject::connect(box, &QMessageBox::finished, box, [=] {
    if (box->clickedButton() == button) {
      act();
    }
  });
}

QString unusedRecordsFile(const QFileInfo& project) {
  const QString stem = project.dir().filePath(project.completeBaseName());
  QString file = stem + ".db";
  for (int number = 2; QFileInfo::exists(file); ++number) {
    file = QStringLiteral("%1-%2.db").arg(stem, QString::number(number));
  }
  return file;
}

}  // namespace

bool Files::isModified() const {
  return project_.file.isEmpty() ? document_.work().hasDrafts() : document_.settings() != project_.contents;
}

void Files::remember() {
  rememberTimer_.stop();
  if (!document_.isReady()) {
    return;  // The settings may be such as do not open.
  }
  if (project_.file.isEmpty()) {
    saveModelSettings(document_.settings());
  } else if (isModified()) {
    storeUnsavedChanges(project_.file, project_.onDisk, document_.settings());
  } else {
    forgetUnsavedChanges(project_.file);
  }
}

// A model with no project goes on remembering all but its drafts.
void Files::forgetChanges() {
  rememberTimer_.stop();
  if (!project_.file.isEmpty()) {
    forgetUnsavedChanges(project_.file);
    return;
  }
  Project remembered = loadModelSettings(document_.file());
  remembered.work.drafts.clear();
  remembered.work.setAside.clear();
  saveModelSettings(remembered);
}

void Files::save(const Continuation& proceed) {
  commitTyping();
  const auto writeInPlace = [this, proceed] { write(project_.file, document_.settings(), proceed); };
  if (project_.file.isEmpty()) {
    saveAs(proceed);
  } else if (hasProjectChangedOnDisk()) {
    askToReplace(tr("Another window or program has changed %1. Replace it, and lose those changes?")
                     .arg(QFileInfo(project_.file).fileName()),
                 writeInPlace);
  } else {
    writeInPlace();
  }
}

void Files::askToReplace(const QString& question, const Continuation& replace) {
  QMessageBox* box = makeQuestion(window_, tr("Save Project"), question);
  onAnswer(box, box->addButton(tr("Replace"), QMessageBox::DestructiveRole), "replaceProject", replace);
  box->setDefaultButton(QMessageBox::Cancel);
  present(box);
}

void Files::saveAs(const Continuation& proceed) {
  commitTyping();
  const QFileInfo current(project_.file.isEmpty() ? document_.file() : project_.file);
  const QDir folder = QFileInfo(current.path()).isWritable() ? current.dir() : QDir::home();
  const QString extension = toQString(kProjectExtension);
  QFileDialog* dialog =
      makeSaveDialog(window_, tr("Save Project"), folder.filePath(current.completeBaseName() + extension),
                     tr("Hone projects (*.hone)"));
  const auto saveTo = [=, this](const QString& chosen) {
    // "net-1.5" has an extension as far as the dialog can tell, so it has not asked about "net-1.5.hone".
    const QString file = hasExtension(toPath(chosen), kProjectExtension) ? chosen : chosen + extension;
    if (file == chosen || !QFileInfo::exists(file)) {
      saveWithRecords(file, proceed);
    } else {
      askToReplace(tr("%1 already exists. Replace it?").arg(QFileInfo(file).fileName()),
                   [=, this] { saveWithRecords(file, proceed); });
    }
  };
  connect(dialog, &QFileDialog::fileSelected, this, saveTo, Qt::QueuedConnection);
  present(dialog);
}

// Records in the user's data folder would stay behind when the project moves, so it gets a copy.
void Files::saveWithRecords(const QString& file, const Continuation& proceed) {
  if (document_.recordsFile() != defaultRecordsFile(document_.file()) || document_.jobs().isTiming()) {
    write(file, document_.settings(), proceed);
    return;
  }
  saveJob_.start(
      [file, from = document_.settings().tuningRecords](const JobContext&) {
        requireReplaceable(toPath(file), FileKind::Project);
        std::filesystem::path to = toPath(unusedRecordsFile(QFileInfo(file)));
        if (std::filesystem::exists(from)) {
          copyRecords(from, to);
        }
        return to;
      },
      [this, file, proceed](const std::filesystem::path& records) {
        Project moved = document_.settings();
        moved.tuningRecords = records;
        write(file, moved, proceed);
      });
}

void Files::write(const QString& file, const Project& project, const Continuation& proceed) {
  SavedProject saved{file, project};
  try {
    writeProject(project, toPath(file));
    saved.onDisk = readProject(toPath(file));
  } catch (const UserError& error) {
    document_.messages().report(tr("Could not save the project"), {toQString(error.what())});
    return;
  }
  remember();
  forgetChanges();
  addRecentFile(file);
  document_.messages().log(tr("Saved %1").arg(file));
  // The model by itself keeps its own records, so the project comes first.
  project_ = saved;
  requested_ = saved;
  document_.setSettings(saved.contents);
  followProject();
  if (proceed) {
    proceed();
  }
}

void Files::settleChanges(TrackedJob::LostWith ending, const Continuation& proceed) {
  if (saveJob_.isRunning()) {
    connect(
        &saveJob_, &Job::stateChanged, this, [=, this] { settleChanges(ending, proceed); },
        static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
    return;
  }
  const QList<TrackedJob>& jobs = document_.jobs().all();
  const auto costly = std::ranges::find_if(jobs, [ending](const TrackedJob& tracked) {
    return tracked.job->isRunning() &&
           (tracked.lostWith == TrackedJob::LostWith::Model || tracked.lostWith == ending);
  });
  if (costly == jobs.end()) {
    askToSave(proceed);
    return;
  }
  QMessageBox* box =
      makeQuestion(window_, costly->activity,
                   costly->activity + '\n' + tr("This job has not ended. Stop it, and lose its result?"));
  onAnswer(box, box->addButton(tr("Stop It"), QMessageBox::DestructiveRole), "abandonJob",
           [this, proceed] { askToSave(proceed); });
  box->setDefaultButton(QMessageBox::Cancel);
  present(box);
}

void Files::askToSave(const Continuation& proceed) {
  commitTyping();
  remember();
  if (!isModified()) {
    proceed();
    return;
  }
  QMessageBox* box = makeQuestion(
      window_, tr("Save Project"),
      project_.file.isEmpty()
          ? tr("Save your draft schedules for %1 in a project?").arg(QFileInfo(document_.file()).fileName())
          : tr("Save the changes to %1?").arg(QFileInfo(project_.file).fileName()));
  onAnswer(box, box->addButton(QMessageBox::Save), "saveChanges", [this, proceed] { save(proceed); });
  onAnswer(box, box->addButton(QMessageBox::Discard), "discardChanges", [this, proceed] {
    forgetChanges();
    proceed();
  });
  box->setDefaultButton(QMessageBox::Save);
  present(box);
}

}  // namespace hone
