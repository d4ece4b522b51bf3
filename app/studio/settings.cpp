#include "app/studio/settings.h"

#include <QDir>
#include <QFileInfo>
#include <QSettings>
#include <QStandardPaths>

#include "support/hash.h"

namespace hone {
namespace {

constexpr int kMostRecentFiles = 8;
constexpr int kMostStemLength = 40;

// Named through QStandardPaths, so that its test mode keeps tests away from the user's own file. The number
// is the format's version.
QSettings openSettings() {
  return {QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/studio-1.ini",
          QSettings::IniFormat};
}

// Many models are called model.onnx, so the whole path tells them apart.
QString keyOf(const QString& modelFile) { return QString::number(hashText(modelFile.toStdString()), 16); }

}  // namespace

ModelSettings loadModelSettings(const QString& modelFile) {
  QSettings settings = openSettings();
  settings.beginGroup("model-" + keyOf(modelFile));
  return {.inputShapes = settings.value("inputShapes").toString(),
          .recordsFile = settings.value("recordsFile", defaultRecordsFile(modelFile)).toString()};
}

void saveModelSettings(const QString& modelFile, const ModelSettings& values) {
  QSettings settings = openSettings();
  settings.beginGroup("model-" + keyOf(modelFile));
  settings.setValue("inputShapes", values.inputShapes);
  settings.setValue("recordsFile", values.recordsFile);
}

QString defaultRecordsFile(const QString& modelFile) {
  const QDir folder(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/records");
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

QByteArray loadWindowGeometry() { return openSettings().value("geometry").toByteArray(); }

void saveWindowGeometry(const QByteArray& geometry) { openSettings().setValue("geometry", geometry); }

}  // namespace hone
