#pragma once

#include <QStringList>
#include <QWidget>
#include <filesystem>
#include <functional>

class QAction;
class QListWidget;

namespace hone {

// A list of files, with buttons that add to it and remove the current one.
class FileList : public QWidget {
  Q_OBJECT
  Q_PROPERTY(QStringList files READ files WRITE setFiles NOTIFY changed USER true)

 public:
  // `id` names the list, and with "AddButton" and "RemoveButton" its buttons.
  FileList(std::function<std::filesystem::path()> modelFile, const QString& id, const QString& title,
           const QString& filter);

  const QStringList& files() const { return files_; }
  void setFiles(const QStringList& files);
  QString current() const;  // Empty only if the list is.
  void setCurrent(const QString& file);

 signals:
  void changed();  // Also by setFiles().
  void currentChanged();

 private:
  void browse(const QString& title, const QString& filter);

  std::function<std::filesystem::path()> modelFile_;
  QStringList files_;
  QListWidget* list_;
  QAction* remove_;
};

}  // namespace hone
