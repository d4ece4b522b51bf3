#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QMap>
#include <QTimer>

namespace hone {

// Tells when a file has changed and come to rest, whether it was rewritten or replaced.
class FileWatcher : public QObject {
  Q_OBJECT

 public:
  FileWatcher();

  void watch(const QStringList& files);  // As they are now, in place of the earlier ones.

 signals:
  void changed(const QString& file);

 private:
  using Stamp = std::pair<QDateTime, qint64>;

  static Stamp stampOf(const QString& file);
  void check();

  QMap<QString, Stamp> stamps_;
  QFileSystemWatcher watcher_;
  QTimer restTimer_;
};

}  // namespace hone
