#include "views/common/settings.h"

#include <QDir>
#include <QFileInfo>
#include <QSettings>
#include <QStandardPaths>

#include "driver/project/project_file.h"
#include "support/error.h"
#include "support/hash.h"
#include "views/common/text.h"

namespace hone {
namespace {

constexpr int kMostRecentFiles = 8;
constexpr int kMostStemLength = 40;

// Many models are called model.onnx, so the whole path tells them apart.
QString keyOf(const QString& modelFile) { return QString::number(hashText(modelFile.toStdString()), 16); }

QString unsavedGroup(const QString& projectFile) { return "unsaved-" + keyOf(projectFile); }

void store(const QString& key, const Project& project) {
  try {
    openSettings().setValue(key, toQString(toText(project, {})));
  } catch (const UserError& error) {
    qWarning("the model's settings are not remembered: %s", error.what());
  }
}

}  // namespace

// Named through QStandardPaths, so that its test mode keeps tests away from the user's own file. The number
// is the format's version.
QSettings openSettings() {
  return {QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/studio-1.ini",
          QSettings::IniFormat};
}

Project loadModelSettings(const QString& modelFile) {
  QSettings settings = openSettings();
  settings.beginGroup("model-" + keyOf(modelFile));
  const QString defaultRecords = defaultRecordsFile(modelFile);
  try {
    return parseProject(settings.value("project").toString().toStdString(), {});
  } catch (const UserError&) {
    // The model is new, or an earlier Hone stored these two alone.
    return {.model = toPath(modelFile),
            .opening = {.inputShapes = settings.value("inputShapes").toString().toStdString()},
            .tuningRecords = toPath(settings.value("recordsFile", defaultRecords).toString())};
  }
}

void saveModelSettings(const Project& project) {
  store("model-" + keyOf(pathText(project.model)) + "/project", project);
}

std::optional<UnsavedChanges> loadUnsavedChanges(const QString& projectFile) {
  const QSettings settings = openSettings();
  const auto read = [&](const char* key) {
    return parseProject(settings.value(unsavedGroup(projectFile) + key).toString().toStdString(), {});
  };
  try {
    return UnsavedChanges{read("/saved"), read("/changed")};
  } catch (const UserError&) {
    return std::nullopt;  // There are none.
  }
}

void storeUnsavedChanges(const QString& projectFile, const Project& saved, const Project& changed) {
  store(unsavedGroup(projectFile) + "/saved", saved);
  store(unsavedGroup(projectFile) + "/changed", changed);
}

void forgetUnsavedChanges(const QString& projectFile) { openSettings().remove(unsavedGroup(projectFile)); }

QString defaultRecordsFile(const QString& modelFile) {
  const QDir folder(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/records");
  folder.mkpath(".");  // If it fails, tuning says why.
  const QString stem = QFileInfo(modelFile).completeBaseName().left(kMostStemLength);
  return folder.filePath(stem + '-' + keyOf(modelFile).left(8) + ".db");
}

QStringList recentFiles() { return openSettings().value("recentFiles").toStringList(); }

void addRecentFile(const QString& file) {
  QStringList files = recentFiles();
  files.removeAll(file);
  files.prepend(file);
  openSettings().setValue("recentFiles", files.mid(0, kMostRecentFiles));
}

void clearRecentFiles() { openSettings().remove("recentFiles"); }

}  // namespace hone
