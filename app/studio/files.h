#pragma once

#include <functional>

#include "app/studio/file_watcher.h"
#include "views/common/document.h"

class QWidget;

namespace hone {

// What the File menu does: it opens models and projects, saves projects, and remembers settings.
class Files : public QObject {
  Q_OBJECT

 public:
  Files(Document& document, QWidget* window);

  const QString& projectFile() const { return project_.file; }  // Empty for a model that has none.
  bool isModified() const;                                      // The project has unsaved changes.

  void askForFile();
  void open(const QString& file);
  void reload();
  void close();
  void editSettings();
  void mendSettings();  // Of the file that last failed to open.
  void save();
  void saveAs();

  // Calls `proceed` at once, or once the user has saved or discarded the project's changes.
  void settleChanges(const std::function<void()>& proceed);

 signals:
  void projectChanged();
  void openFailed(const QString& headline, const hone::Problem& problem, bool settingsMayHelp);
  void changedOnDisk(const QString& file);

 private:
  struct SavedProject {
    QString file;
    Project contents;
  };

  void read(const QString& file);
  void followModel();
  void remember();
  void reportOpenProblem(const Problem& problem);
  void saveWithRecords(const QString& file);
  bool write(const QString& file);
  void watch();

  Document& document_;
  QWidget* window_;
  SavedProject project_;
  SavedProject beforePreview_;
  SavedProject requested_;
  bool previewing_ = false;
  Problem openProblem_;
  FileWatcher watcher_;
  Job saveJob_;
};

}  // namespace hone
