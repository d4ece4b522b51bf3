#pragma once

#include <QFrame>

#include "views/common/job.h"

class QLabel;
class QToolButton;

namespace hone {

// A strip across the window for a job's outcome. Unlike a message box it blocks nothing.
class Banner : public QFrame {
  Q_OBJECT

 public:
  Banner();

  // `remedy`, if given, gets a button.
  void showProblem(const QString& headline, const Problem& problem, QAction* remedy = nullptr);
  void showSuccess(const QString& headline, const QString& details);
  void showNotice(const QString& headline, const QString& details, QAction* remedy);

 private:
  void present(const char* role, const QString& headline, const QString& details, QAction* remedy);

  QLabel* headline_;
  QLabel* details_;
  QToolButton* remedy_;
  QString fullText_;
};

}  // namespace hone
