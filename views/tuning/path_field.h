#pragma once

#include <QWidget>

class QLineEdit;

namespace hone {

// A file's path, typed or browsed for. The file need not exist.
class PathField : public QWidget {
  Q_OBJECT

 public:
  PathField(const char* id, const QString& title, const QString& filter, const QString& placeholder);

  QString file() const;
  void setFile(const QString& file);

 signals:
  void chosen(const QString& file);  // By the user; it may be empty.

 private:
  void browse(const QString& title, const QString& filter);

  QLineEdit* path_;
};

}  // namespace hone
