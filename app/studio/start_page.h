#pragma once

#include <QFrame>

class QVBoxLayout;

namespace hone {

// What the window shows while no model is open: the samples and the recent files.
class StartPage : public QFrame {
  Q_OBJECT

 public:
  explicit StartPage(QAction* open);

 signals:
  void fileChosen(const QString& file);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* makeCard(const QString& file, const char* iconName, const QString& title, const QString& details);
  QVBoxLayout* makeSamples();

  QVBoxLayout* recent_;
};

}  // namespace hone
