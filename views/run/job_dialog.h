#pragma once

#include <QDialog>

#include "views/common/document.h"

class QLabel;
class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace hone {

// A form on the left, what its job found on the right, and buttons that start and stop the job. It is not
// modal, and it lives as long as the window, so it keeps what was typed.
class JobDialog : public QDialog {
  Q_OBJECT

 public:
  // Brings up `parent`'s dialog of this type, which it makes the first time.
  template <typename Dialog>
  static void bringUp(Document& document, QWidget* parent) {
    auto* dialog = parent->findChild<Dialog*>();
    dialog = dialog != nullptr ? dialog : new Dialog(document, parent);
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
  }

 protected:
  // `id` and "Start", "Stop", "Close" or "Status" name its parts.
  JobDialog(Document& document, const char* id, const QString& activity, const QString& failure,
            QWidget* parent, TrackedJob::LostWith lostWith = TrackedJob::LostWith::Nothing);

  // `hint` stands in for the results while there are none. `footer` spans the dialog, and may be null.
  void arrange(QWidget* form, QWidget* results, const QString& hint, QWidget* footer = nullptr);
  void setStartText(const QString& text);
  void showResults(bool areShown);
  void complain(const QString& message);

  static QPushButton* makePushButton(const QString& id, const QString& text);  // Return does not press it.

  Document& document() const { return document_; }
  Job& job() { return job_; }

  virtual void start() = 0;

 private:
  void updateState();

  Document& document_;
  Job job_;
  QString activity_;
  QWidget* form_ = nullptr;
  QStackedWidget* pages_;
  QLabel* complaint_;
  QLabel* status_;
  QProgressBar* bar_;
  QPushButton* start_;
  QPushButton* stop_;
  QPushButton* close_;
};

}  // namespace hone
