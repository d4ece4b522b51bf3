#include "app/studio/file_watcher.h"

#include <QFileInfo>

namespace hone {
namespace {

constexpr std::chrono::milliseconds kRest{400};

}  // namespace

FileWatcher::FileWatcher() {
  restTimer_.setSingleShot(true);
  restTimer_.setInterval(kRest);
  connect(&restTimer_, &QTimer::timeout, this, &FileWatcher::check);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &restTimer_, qOverload<>(&QTimer::start));
  // A replaced file is a new one, which only its folder reports. A busy folder must not put the check off.
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
    if (!restTimer_.isActive()) {
      restTimer_.start();
    }
  });
}

FileWatcher::Stamp FileWatcher::stampOf(const QString& file) {
  const QFileInfo info(file);
  return {info.lastModified(), info.size()};
}

void FileWatcher::watch(const QStringList& files) {
  if (const QStringList earlier = watcher_.files() + watcher_.directories(); !earlier.isEmpty()) {
    watcher_.removePaths(earlier);
  }
  stamps_.clear();
  for (const QString& file : files) {
    stamps_[file] = stampOf(file);
    watcher_.addPaths({file, QFileInfo(file).path()});
  }
}

void FileWatcher::check() {
  for (const QString& file : stamps_.keys()) {
    if (QFileInfo::exists(file)) {
      watcher_.addPath(file);
      if (const Stamp now = stampOf(file); std::exchange(stamps_[file], now) != now) {
        emit changed(file);
      }
    }
  }
}

}  // namespace hone
