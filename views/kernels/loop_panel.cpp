#include "views/kernels/loop_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QStackedWidget>
#include <QToolButton>
#include <algorithm>

#include "views/common/diff_view.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/kernels/code_view.h"

namespace hone {

LoopPanel::LoopPanel()
    : previous_(makeAction(this, "previousLoopStep", tr("Previous &Step"), Qt::ALT | Qt::Key_Up)),
      next_(makeAction(this, "nextLoopStep", tr("Next St&ep"), Qt::ALT | Qt::Key_Down)),
      compare_(makeAction(this, "compareLoopStep", tr("Show the Step as a &Diff"), Qt::CTRL | Qt::Key_D)),
      hideUnchanged_(makeAction(this, "hideUnchangedLoopSteps", tr("&Hide Steps That Changed Nothing"))),
      chooser_(new QComboBox),
      note_(makeLabel({}, "muted")),
      view_(new CodeView("loopCode", Language::Loops)),
      diff_(new DiffView("loopDiff")),
      pages_(new QStackedWidget) {
  compare_->setCheckable(true);
  hideUnchanged_->setCheckable(true);
  chooser_->setObjectName("loopStep");
  chooser_->setAccessibleName(tr("Schedule step or loop pass"));
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  chooser_->setMaxVisibleItems(30);
  note_->setObjectName("loopNote");
  note_->setWordWrap(true);
  note_->setMargin(6);
  diff_->setHighlighter([](const QString& line) { return colorsOf(line, Language::Loops); });
  pages_->addWidget(view_);
  pages_->addWidget(diff_);

  auto* bar = new QFrame;
  setRole(bar, "bar");
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(4, 2, 4, 3);
  row->setSpacing(2);
  row->addWidget(makeIconButton(previous_, "up"));
  row->addWidget(makeIconButton(next_, "down"));
  row->addWidget(chooser_, 1);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(bar);
  layout->addWidget(note_);
  layout->addWidget(pages_, 1);

  connect(previous_, &QAction::triggered, this, [this] { moveBy(-1); });
  connect(next_, &QAction::triggered, this, [this] { moveBy(1); });
  connect(compare_, &QAction::toggled, this, &LoopPanel::showStep);
  connect(hideUnchanged_, &QAction::toggled, this, &LoopPanel::fillChooser);
  connect(chooser_, &QComboBox::currentIndexChanged, this, [this] {
    current_ = chooser_->currentData().toInt();
    wanted_ = {.kind = steps_[current_].kind,
               .title = steps_[current_].title,
               .isScheduled = steps_[current_].isScheduled};
    showStep();
    if (steps_[current_].kind == LoopSnapshot::Kind::ScheduleStep) {
      emit steppedTo(steps_[current_].origin);
    }
  });
  setMessage({});
}

void LoopPanel::setSteps(const std::vector<LoopStep>& steps) {
  steps_ = steps;
  auto found = std::ranges::find_if(steps_, [this](const LoopStep& step) {
    return !wanted_.isScheduled && step.kind == wanted_.kind && step.title == wanted_.title;
  });
  found = found != steps_.end() ? found : std::ranges::find_if(steps_, &LoopStep::isScheduled);
  current_ = static_cast<int>(found - steps_.begin());
  fillChooser();
}

void LoopPanel::setMessage(const QString& message) {
  steps_.clear();
  view_->setMessage(message);
  diff_->setMessage(message);
  fillChooser();
  emit textChanged();
}

QString LoopPanel::labelOf(int step) const {
  const LoopStep& shown = steps_[step];
  if (shown.kind == LoopSnapshot::Kind::Unscheduled) {
    return tr("Before the schedule");
  }
  if (shown.kind == LoopSnapshot::Kind::LoopPass) {
    return tr("Pass: %1").arg(shown.title);
  }
  return shown.isScheduled ? tr("Last step: %1").arg(shown.title) : tr("Step: %1").arg(shown.title);
}

void LoopPanel::fillChooser() {
  const QSignalBlocker blocker(chooser_);
  chooser_->clear();
  for (int step = 0; step < std::ssize(steps_); ++step) {
    const LoopStep& entry = steps_[step];
    if (entry.changed || entry.isScheduled || step == current_ || !hideUnchanged_->isChecked()) {
      chooser_->addItem(entry.changed
                            ? tr("%1 (lines: %L2)").arg(labelOf(step)).arg(entry.loops->lines.size())
                            : tr("%1 (no change)").arg(labelOf(step)),
                        step);
    }
  }
  chooser_->setCurrentIndex(chooser_->findData(current_));
  chooser_->setEnabled(!steps_.empty());
  showStep();
}

void LoopPanel::moveBy(int entries) {
  chooser_->setCurrentIndex(std::clamp(chooser_->currentIndex() + entries, 0, chooser_->count() - 1));
}

void LoopPanel::showStep() {
  previous_->setEnabled(chooser_->currentIndex() > 0);
  next_->setEnabled(chooser_->currentIndex() + 1 < chooser_->count());
  pages_->setCurrentIndex(compare_->isChecked() ? 1 : 0);
  setFocusProxy(pages_->currentWidget());
  note_->setVisible(!steps_.empty() && !steps_[current_].problem.isEmpty());
  if (steps_.empty()) {
    return;
  }
  const LoopStep& step = steps_[current_];
  note_->setText(tr("The loops can be built only after a later step: %1").arg(step.problem));
  view_->setCode(step.loops, /*keepPlace=*/true);
  emit textChanged();
  if (compare_->isChecked()) {
    diff_->setTitles(tr("Before"), labelOf(current_));
    diff_->setTexts(toQString(steps_[std::max(current_ - 1, 0)].loops->traced.text),
                    toQString(step.loops->traced.text));
  }
}

}  // namespace hone
