#pragma once

#include <QTimer>
#include <QWidget>
#include <map>
#include <optional>

#include "views/common/document.h"
#include "views/kernels/kernel_lister.h"

class QAction;
class QLabel;

namespace hone {

class ScheduleEditor;
struct TryResult;

// One kernel's schedule: edit it, check and time it, tune its open factors, and keep it for export. Each
// kernel's unkept edit waits here while another is shown.
class SchedulePanel : public QWidget {
  Q_OBJECT

 public:
  SchedulePanel(Document& document, KernelLister& lister);

  ScheduleEditor* editor() const { return editor_; }
  QList<QAction*> commands() const { return {check_, keep_, tune_, revert_, drop_}; }

  void setTask(std::optional<int> task);
  void open(const QString& schedule, const QString& title);  // As an edit of the current task's.
  QString text() const { return text_; }                     // Empty while there is none to show.
  std::optional<Schedule> legalEdit() const;

 signals:
  void titleChanged(const QString& title);
  void textSettled();  // After a pause in typing, and at once for any other change.

 private:
  struct Draft {
    QString text;
    QString title;  // Empty for the user's own.
  };

  const Task& task() const { return document_.model()->tasks[*task_]; }
  const ChosenSchedule* chosen() const;
  const Draft* draft() const;
  QString title() const;
  bool isRead() const { return reading_ && reading_->text == text_; }

  void showText(bool undoable);
  void followEdit();
  void showReading(const ScheduleReading& reading);
  void settle();
  void say(const QString& message, const char* role = "muted");
  void updateState();
  void carryOutRequest();
  void startCheck();
  void showResult(const TryResult& result, const Schedule& schedule);
  void keep();
  void drop();

  Document& document_;
  KernelLister& lister_;
  std::optional<int> task_;
  std::map<QString, Draft> drafts_;  // By the kernel's text, so that they outlast a reload.
  QString kernelText_;
  QString text_;
  std::optional<ScheduleReading> reading_;
  std::optional<Schedule> failedSchedule_;
  QAction* requested_ = nullptr;  // A command that waits for the text to be read.
  QTimer typingPause_;
  Job checkJob_;
  ScheduleEditor* editor_;
  QLabel* status_;
  QAction* check_;
  QAction* keep_;
  QAction* tune_;
  QAction* revert_;
  QAction* drop_;
};

}  // namespace hone
