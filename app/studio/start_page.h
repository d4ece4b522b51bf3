#pragma once

#include <QFrame>

namespace hone {

// What the window shows until a model is open.
class StartPage : public QFrame {
  Q_OBJECT

 public:
  StartPage(QAction* open, const QStringList& recentFiles);

 signals:
  void fileChosen(const QString& file);
};

}  // namespace hone
