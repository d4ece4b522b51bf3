#pragma once

#include <QStatusBar>

#include "views/common/document.h"

class QLabel;
class QToolButton;

namespace hone {

// A summary of the model, each running job, and buttons for the problems list and the log.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  StatusBar(Document& document, QAction* showProblems, QAction* showLog);

 private:
  void addIndicator(const TrackedJob& job);
  void summarize();
  void countProblems();

  Document& document_;
  QLabel* summary_;
  QAction* showProblems_;
};

}  // namespace hone
