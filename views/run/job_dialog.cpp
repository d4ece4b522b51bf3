#include "views/run/job_dialog.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>

#include "views/common/widgets.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

constexpr int kBarSteps = 1000;
constexpr int kFormWidth = 380;
constexpr int kResultsWidth = 480;

}  // namespace

QPushButton* JobDialog::makePushButton(const QString& id, const QString& text) {
  auto* button = new QPushButton(text);
  button->setObjectName(id);
  button->setAutoDefault(false);
  return button;
}

JobDialog::JobDialog(Document& document, const char* id, const QString& activity, const QString& failure,
                     QWidget* parent, TrackedJob::LostWith lostWith)
    : QDialog(parent),
      document_(document),
      activity_(activity),
      pages_(new QStackedWidget),
      complaint_(makeParagraph(QString(id) + "Complaint", "complaint")),
      status_(makeLabel({}, "muted")),
      bar_(new QProgressBar),
      start_(makePushButton(QString(id) + "Start", {})),
      stop_(makePushButton(QString(id) + "Stop", tr("Stop"))),
      close_(makePushButton(QString(id) + "Close", tr("Close"))) {
  setObjectName(QString(id) + "Dialog");
  status_->setObjectName(QString(id) + "Status");
  setRole(start_, "primary");
  bar_->setRange(0, kBarSteps);
  bar_->setTextVisible(false);
  document.jobs().track({&job_, id, activity, failure, TrackedJob::Kind::Timing, lostWith});

  connect(start_, &QPushButton::clicked, this, [this] {
    complain({});
    showResults(false);
    bar_->setValue(0);
    start();
  });
  connect(stop_, &QPushButton::clicked, &job_, &Job::stop);
  connect(close_, &QPushButton::clicked, this, &QDialog::reject);
  connect(&job_, &Job::progressed, this,
          [this](double fraction) { bar_->setValue(qRound(fraction * kBarSteps)); });
  connect(&job_, &Job::failed, this, [this](const Problem& problem) { complain(problem.message); });
  // Such as for a sample that was added here, and does not fit. The main window's banner may be hidden.
  connect(&document.openJob(), &Job::failed, this, [this](const Problem& problem) {
    if (isVisible()) {
      complain(problem.message);
    }
  });
  connect(&job_, &Job::stateChanged, this, &JobDialog::updateState);
  connect(&document, &Document::activityChanged, this, &JobDialog::updateState);
  connect(&document, &Document::modelChanged, this, [this] {
    complain({});
    showResults(false);
    updateState();
  });
}

void JobDialog::arrange(QWidget* form, QWidget* results, const QString& hint, QWidget* footer) {
  form_ = form;
  form->setMinimumWidth(kFormWidth);
  QLabel* placeholder = makeLabel(hint, "muted");
  placeholder->setAlignment(Qt::AlignCenter);
  placeholder->setWordWrap(true);
  placeholder->setMargin(32);
  auto* scroller = new QScrollArea;
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setWidgetResizable(true);
  scroller->setWidget(results);
  setRole(results, "surface");
  setRole(placeholder, "surface");
  pages_->setFrameShape(QFrame::StyledPanel);
  pages_->setMinimumWidth(kResultsWidth);
  pages_->addWidget(placeholder);
  pages_->addWidget(scroller);

  auto* columns = new QHBoxLayout;
  columns->setSpacing(16);
  columns->addWidget(form);
  columns->addWidget(pages_, 1);
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(status_);
  buttons->addWidget(bar_, 1);
  buttons->addStretch();
  auto* layout = new QVBoxLayout(this);
  layout->setSpacing(10);
  layout->addLayout(columns, 1);
  if (footer != nullptr) {
    layout->addWidget(footer);
  }
  layout->addWidget(complaint_);
  layout->addLayout(buttons);
  for (QPushButton* button : {start_, stop_, close_}) {
    button->setAutoDefault(true);
    buttons->addWidget(button);
  }
  start_->setDefault(true);
  complain({});
  updateState();
}

void JobDialog::setStartText(const QString& text) { start_->setText(text); }

void JobDialog::showResults(bool areShown) { pages_->setCurrentIndex(areShown ? 1 : 0); }

void JobDialog::complain(const QString& message) {
  complaint_->setText(message);
  complaint_->setVisible(!message.isEmpty());
}

void JobDialog::updateState() {
  const bool isRunning = job_.isRunning();
  const bool hadFocus = focusWidget() == stop_;
  form_->setEnabled(!isRunning && document_.model());
  start_->setEnabled(!isRunning && document_.canStartTiming());
  stop_->setEnabled(isRunning);
  bar_->setVisible(isRunning);
  if (isRunning) {
    stop_->setFocus();
    status_->setText(job_.isStopping() ? tr("Stopping…") : activity_);
    return;
  }
  if (hadFocus) {
    start_->setFocus();
  }
  status_->setText(document_.jobs().isTiming() ? tr("Available once the job that is timing code has ended.")
                                               : QString());
}

}  // namespace hone
