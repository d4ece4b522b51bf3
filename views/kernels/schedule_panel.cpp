#include "views/kernels/schedule_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QScopedValueRollback>
#include <QToolButton>

#include "driver/model/kernel_key.h"
#include "driver/tune/try_schedule.h"
#include "measure/measurer.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/kernels/schedule_editor.h"
#include "views/kernels/set_aside_dialog.h"

namespace hone {
namespace {

constexpr int kTypingPauseMilliseconds = 250;
constexpr int kMaxStatusLength = 300;

}  // namespace

SchedulePanel::SchedulePanel(Document& document, KernelLister& lister)
    : document_(document),
      lister_(lister),
      editor_(new ScheduleEditor),
      status_(makeLabel({}, "muted")),
      check_(makeAction(this, "checkSchedule", tr("Check and &Time"), Qt::CTRL | Qt::Key_Return)),
      keep_(makeAction(this, "keepSchedule", tr("&Keep for Export"), Qt::CTRL | Qt::Key_K)),
      tune_(makeAction(this, "tuneFactors", tr("Tune &Open Factors"), Qt::CTRL | Qt::SHIFT | Qt::Key_Return)),
      revert_(makeAction(this, "revertSchedule", tr("&Revert the Edit"))),
      drop_(makeAction(this, "dropSchedule", tr("Stop &Using the Kept Schedule"))),
      showSetAside_(makeAction(this, "showSetAside", tr("Set-&Aside Schedules…"))) {
  setFocusProxy(editor_);
  keep_->setIconText(tr("Keep"));
  tune_->setIconText(tr("Tune"));
  revert_->setIconText(tr("Revert"));
  check_->setIconText(tr("Check"));
  status_->setObjectName("scheduleStatus");
  status_->setWordWrap(true);
  status_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  status_->setMinimumWidth(1);

  auto* buttons = new QHBoxLayout;
  buttons->setSpacing(4);
  for (QAction* action : {check_, keep_, tune_, revert_}) {
    QToolButton* button = makeButton(action);
    button->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    buttons->addWidget(button);
  }
  auto* footer = new QVBoxLayout;
  footer->setContentsMargins(6, 4, 6, 4);
  footer->setSpacing(4);
  footer->addWidget(status_);
  footer->addLayout(buttons);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(editor_, 1);
  layout->addLayout(footer);

  typingPause_.setSingleShot(true);
  typingPause_.setInterval(kTypingPauseMilliseconds);
  document.jobs().track({&checkJob_, "cancelCheck", tr("Timing the schedule"),
                         tr("Could not time the schedule"), TrackedJob::Kind::Timing});
  connect(&typingPause_, &QTimer::timeout, this, &SchedulePanel::settle);
  connect(editor_, &ScheduleEditor::textChanged, this, &SchedulePanel::followEdit);
  connect(&lister, &KernelLister::read, this, &SchedulePanel::showReading);
  connect(&lister.job(), &Job::stateChanged, this, &SchedulePanel::carryOutRequest, Qt::QueuedConnection);
  connect(&document, &Document::activityChanged, this, &SchedulePanel::updateState);
  connect(&document, &Document::schedulesChanged, this, [this] { showText(/*undoable=*/true); });
  connect(&checkJob_, &Job::stateChanged, this, [this] {
    if (checkJob_.isRunning()) {
      say(checkJob_.isStopping() ? tr("Timing was stopped.") : tr("Checking and timing…"));
    }
  });
  connect(&checkJob_, &Job::failed, this,
          [this](const Problem& problem) { say(problem.message, "complaint"); });
  for (QAction* action : {check_, keep_, tune_}) {
    connect(action, &QAction::triggered, this, [this, action] {
      requested_ = action;
      settle();
      carryOutRequest();
    });
  }
  connect(drop_, &QAction::triggered, this, &SchedulePanel::drop);
  connect(revert_, &QAction::triggered, this, [this] {
    setDraft(std::nullopt);
    showText(/*undoable=*/true);
  });
  connect(showSetAside_, &QAction::triggered, this, [this] {
    present(new SetAsideDialog(document_, task_ ? std::optional(name_) : std::nullopt, this));
  });
  connect(&document, &Document::modelChanged, this, [this] { trials_.clear(); });
  connect(&document, &Document::workChanged, this, [this] {
    if (!isSettingDraft_ && edit().value_or(text_) != text_) {
      showText(/*undoable=*/true);
    }
  });
  setTask(std::nullopt);
}

const ChosenSchedule* SchedulePanel::chosen() const {
  return task_ && *task_ < std::ssize(document_.schedules()) ? &document_.schedules()[*task_] : nullptr;
}

std::string SchedulePanel::keptKey() const { return keyAmong(document_.settings().schedules, task()); }

QString SchedulePanel::chosenText() const {
  if (chosen() == nullptr) {
    return {};
  }
  const Schedule& schedule = chosen()->schedule;
  return toQString(chosen()->source == ScheduleSource::User ? document_.work().textOfKept(keptKey(), schedule)
                                                            : toText(schedule));
}

std::optional<QString> SchedulePanel::edit() const {
  if (const auto draft = document_.work().drafts.find(name_); draft != document_.work().drafts.end()) {
    return toQString(draft->second);
  }
  return trials_.contains(name_) ? std::optional(trials_.at(name_).text) : std::nullopt;
}

void SchedulePanel::setDraft(const std::optional<QString>& text) {
  const QScopedValueRollback ownChange(isSettingDraft_, true);
  trials_.erase(name_);
  document_.editWork([&](UserWork& work) {
    if (text) {
      work.drafts[name_] = text->toStdString();
    } else {
      work.drafts.erase(name_);
    }
  });
}

std::optional<Schedule> SchedulePanel::legalEdit() const {
  return isEdited() && isRead() && reading_->error.isEmpty() ? std::optional(reading_->schedule)
                                                             : std::nullopt;
}

QString SchedulePanel::title() const {
  if (document_.work().drafts.contains(name_)) {
    return tr("Schedule (edited)");
  }
  if (trials_.contains(name_)) {
    return tr("Schedule (%1)").arg(trials_.at(name_).title);
  }
  if (chosen() == nullptr) {
    return tr("Schedule");
  }
  if (chosen()->source == ScheduleSource::User) {
    return tr("Schedule (kept)");
  }
  if (chosen()->source == ScheduleSource::Predicted) {
    return tr("Schedule (predicted)");
  }
  return chosen()->source == ScheduleSource::Record ? tr("Schedule (tuned)") : tr("Schedule (default)");
}

void SchedulePanel::setTask(std::optional<int> task) {
  checkJob_.cancel();
  task_ = task;
  name_ = task ? this->task().name : "";
  reading_.reset();
  failedSchedule_.reset();
  requested_ = nullptr;
  say({});
  showText(/*undoable=*/false);
}

void SchedulePanel::open(const QString& schedule, const QString& title) {
  trials_[name_] = {schedule, title};
  if (document_.work().drafts.contains(name_)) {
    document_.editWork([this](UserWork& work) { work.setDraftAside(name_); });
    announceSetAside();
  }
  showText(/*undoable=*/true);
}

void SchedulePanel::announceSetAside() {
  document_.messages().announce(tr("Your schedule for %1 was set aside").arg(toQString(name_)),
                                tr("Kernels > Set-Aside Schedules brings it back."));
}

void SchedulePanel::showText(bool undoable) {
  const QString earlier = std::exchange(text_, edit().value_or(chosenText()));
  if (!undoable || earlier.isEmpty()) {
    editor_->setPlainText(text_);
  } else if (earlier != text_) {
    editor_->replaceText(text_);
  }
  settle();
}

void SchedulePanel::followEdit() {
  const QString typed = editor_->toPlainText();
  if (typed == text_ || !task_) {
    return;
  }
  text_ = typed;
  requested_ = nullptr;
  setDraft(chosen() != nullptr && typed == chosenText() ? std::nullopt : std::optional(typed));
  typingPause_.start();
  updateState();
}

void SchedulePanel::settle() {
  typingPause_.stop();
  if (isRead()) {  // An edit and its undoing leave the text as it was read, but drop the editor's marks.
    editor_->setOrigins(reading_->origins);
    editor_->setError(reading_->errorLine, reading_->error);
  }
  updateState();
  emit textSettled();
}

void SchedulePanel::showReading(const ScheduleReading& reading) {
  reading_ = reading;
  if (!isRead()) {
    return;
  }
  editor_->setOrigins(reading.origins);
  editor_->setError(reading.errorLine, reading.error);
  if (!reading.error.isEmpty()) {
    say(reading.errorLine < 0 ? reading.error
                              : tr("Line %1: %2").arg(reading.errorLine + 1).arg(reading.error),
        "complaint");
  } else if (reading.hasOpenFactors) {
    say(tr("The listings show a first guess at the open factors."));
  } else {
    say(isEdited() ? tr("Export does not use this until you keep it.")
                   : tr("Write ? for a size to tune it."));
  }
  updateState();
}

void SchedulePanel::say(const QString& message, const char* role) {
  status_->setText(message.size() > kMaxStatusLength ? message.left(kMaxStatusLength) + u'…' : message);
  setRole(status_, role);
}

// A command stays enabled while the text is unread, so that its key works straight after typing.
void SchedulePanel::updateState() {
  const bool mayBeLegal = task_ && !text_.isEmpty() && (!isRead() || reading_->error.isEmpty());
  const bool mayBeKept = !isRead() || (!reading_->hasOpenFactors && reading_->schedule != failedSchedule_);
  // What is typed while a file opens would be replaced along with the model.
  editor_->setReadOnly(!hasSchedule() || !document_.isReady());
  showSetAside_->setEnabled(document_.isReady());
  check_->setEnabled(mayBeLegal && document_.canStartTiming());
  tune_->setEnabled(check_->isEnabled() && (isRead() ? reading_->hasOpenFactors : isEdited()));
  keep_->setEnabled(mayBeLegal && mayBeKept && isEdited());
  revert_->setEnabled(isEdited());
  drop_->setEnabled(task_ && document_.model() && *task_ < std::ssize(document_.model()->tasks) &&
                    document_.settings().schedules.contains(keptKey()));
  emit titleChanged(title());
}

// Timing waits for the listings too, because compiling them would disturb it.
void SchedulePanel::carryOutRequest() {
  if (requested_ == nullptr || lister_.job().isRunning()) {
    return;
  }
  QAction* command = std::exchange(requested_, nullptr);
  if (!isRead() || !command->isEnabled()) {
    return;
  }
  if (command == check_) {
    startCheck();
  } else if (command == keep_) {
    keep();
  } else {
    say(tr("When tuning ends, Revert shows the best schedule."));
    document_.selection().tuneTemplate(*task_, text_);
  }
}

void SchedulePanel::startCheck() {
  TryOptions options{document_.target(), document_.settings().threads, document_.worker()};
  if (chosen() != nullptr && chosen()->schedule != reading_->schedule && chosen()->mayDifferFromDefault()) {
    options.rival = chosen()->schedule;
  }
  checkJob_.start(
      [model = document_.model(), task = *task_, schedule = reading_->schedule,
       options](const JobContext& job) { return trySchedule(*model, task, schedule, options, job.progress); },
      [this, schedule = reading_->schedule](const TryResult& result) { showResult(result, schedule); });
}

void SchedulePanel::showResult(const TryResult& result, const Schedule& schedule) {
  QString message;
  if (result.failure.empty()) {
    message = tr("Correct. %1, %L2 GFLOPS: %L3× the speed of the default (%4).")
                  .arg(formatDuration(result.seconds))
                  .arg(task().flops / result.seconds * 1e-9, 0, 'f', 1)
                  .arg(result.defaultSeconds / result.seconds, 0, 'f', 2)
                  .arg(formatDuration(result.defaultSeconds));
    if (result.rivalSeconds) {
      message += '\n' + tr("The schedule in use takes %1.").arg(formatDuration(*result.rivalSeconds));
    }
  } else {
    message = (result.failure == kWrongFailure ? tr("Wrong result: %1") : tr("It did not run: %1"))
                  .arg(toQString(result.detail));
  }
  failedSchedule_ = result.failure.empty() ? std::nullopt : std::optional(schedule);
  document_.messages().log(toQString(task().name) + ": " + message);
  if (isRead() && reading_->schedule == schedule) {
    say(message, result.failure.empty() ? "" : "complaint");
  }
  updateState();
}

// The text stays as it was typed until the document has chosen its schedules again.
void SchedulePanel::keep() {
  setDraft(std::nullopt);
  document_.editWork(
      [this](UserWork& work) { work.noteKeptText(keptKey(), text_.toStdString(), reading_->schedule); });
  say(tr("Export will use this schedule."));
  document_.setSchedule(task().name, reading_->schedule);
  updateState();
}

// It lives on as a draft, so that nothing is lost.
void SchedulePanel::drop() {
  const std::string kept =
      document_.work().textOfKept(keptKey(), document_.settings().schedules.at(keptKey()));
  if (isEdited()) {
    document_.editWork([&](UserWork& work) { work.setAside.push_back({name_, kept}); });
    announceSetAside();
  } else {
    setDraft(toQString(kept));
  }
  say(tr("Export does not use this until you keep it."));
  document_.setSchedule(task().name, std::nullopt);
  updateState();
}

}  // namespace hone
