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

// One kernel's schedule: edit it, check and time it, tune its open factors, and keep it for export. An
// edit that is not kept is a draft, which the document holds.
class SchedulePanel : public QWidget {
  Q_OBJECT

 public:
  SchedulePanel(Document& document, KernelLister& lister);

  ScheduleEditor* editor() const { return editor_; }
  QList<QAction*> commands() const { return {check_, keep_, tune_, revert_, drop_, showSetAside_}; }

  void setTask(std::optional<int> task);
  void open(const QString& schedule, const QString& title);  // As a trial of the current task.
  QString text() const { return text_; }                     // Empty while there is none to show.
  bool hasSchedule() const { return chosen() != nullptr || isEdited(); }
  std::optional<Schedule> legalEdit() const;

 signals:
  void titleChanged(const QString& title);
  void textSettled();  // After a pause in typing, and at once for any other change.

 private:
  // The records hold it, so it becomes a draft only if it is changed.
  struct Trial {
    QString text;
    QString title;
  };

  const Task& task() const { return document_.model()->tasks[*task_]; }
  const ChosenSchedule* chosen() const;
  std::string keptKey() const;
  QString chosenText() const;
  std::optional<QString> edit() const;  // The draft, or else the trial.
  bool isEdited() const { return document_.work().drafts.contains(name_) || trials_.contains(name_); }
  void setDraft(const std::optional<QString>& text);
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
  void announceSetAside();

  Document& document_;
  KernelLister& lister_;
  std::optional<int> task_;
  std::string name_;  // The task's, or empty.
  std::map<std::string, Trial> trials_;
  bool isSettingDraft_ = false;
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
  QAction* showSetAside_;
};

}  // namespace hone
