#pragma once

#include <QString>
#include <QStringList>

namespace hone {

// What the window remembers of one model file.
struct ModelSettings {
  QString inputShapes;  // As for --input-shapes.
  QString recordsFile;
};

ModelSettings loadModelSettings(const QString& modelFile);
void saveModelSettings(const QString& modelFile, const ModelSettings& values);

// A file of the model's own, in the user's data folder.
QString defaultRecordsFile(const QString& modelFile);

QStringList recentFiles();  // Newest first.
void addRecentFile(const QString& file);

QByteArray loadWindowGeometry();
void saveWindowGeometry(const QByteArray& geometry);

}  // namespace hone
