#include "views/tuning/score_bar.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLocale>

#include "driver/tune/compare.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/tuning/labels.h"

namespace hone {

ScoreBar::ScoreBar() {
  setRole(this, "bar");
  (new QHBoxLayout(this))->setContentsMargins(14, 6, 8, 6);
  trials_ = addFigure("trialCount", tr("Trials"));
  failed_ = addFigure("failedCount", tr("Failed"));
  elapsed_ = addFigure("elapsed", tr("Elapsed"));
  left_ = addFigure("timeLeft", tr("Time left"), tr("With the runs that are queued"));
  basis_ = addFigure("timedPart", tr("Times of"));
  untuned_ = addFigure("untunedTime", tr("Untuned"));
  tuned_ = addFigure("tunedTime", tr("Tuned"));
  speedUp_ = addFigure("speedUp", tr("Speed-up"));
  setRun(nullptr, {});
}

QLabel* ScoreBar::addFigure(const char* id, const QString& caption, const QString& help) {
  QLabel* figure = makeLabel({}, "figure");
  figure->setObjectName(id);
  figure->setAccessibleName(caption);
  figure->setToolTip(help);
  figure->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);  // A new value must not move the others.
  auto* column = new QVBoxLayout;
  column->setSpacing(0);
  column->addWidget(makeLabel(caption, "muted"));
  column->addWidget(figure);
  static_cast<QHBoxLayout*>(layout())->addLayout(column, 1);
  return figure;
}

void ScoreBar::setRun(const RunAnalysis* run, std::optional<double> secondsLeft) {
  const RunAnalysis none;
  const RunAnalysis& shown = run != nullptr ? *run : none;
  const auto duration = [](std::optional<double> seconds) {
    return seconds ? formatDuration(*seconds) : Labels::unknown();
  };
  trials_->setText(QLocale().toString(shown.summary.trials));
  failed_->setText(QLocale().toString(shown.summary.failedTrials));
  elapsed_->setText(formatClock(shown.summary.seconds));
  left_->setText(secondsLeft ? formatClock(*secondsLeft) : Labels::unknown());
  const bool isMeasured = shown.summary.tunedModelSeconds.has_value();
  const std::optional<double> before = isMeasured ? shown.summary.defaultModelSeconds : shown.defaultSeconds;
  const std::optional<double> after = isMeasured ? shown.summary.tunedModelSeconds : shown.finalSeconds;
  untuned_->setText(duration(before));
  tuned_->setText(duration(after));
  speedUp_->setText(Labels::ratio(before, after));
  basis_->setText(!after ? Labels::unknown() : isMeasured ? tr("Model") : tr("Kernels"));
  for (QLabel* figure : {basis_, untuned_, tuned_, speedUp_}) {
    figure->setToolTip(isMeasured ? tr("The whole model, timed at the end of the run")
                                  : tr("An estimate: the sum of the kernels' times, each measured alone. The "
                                       "whole model is timed at the end of a run."));
  }
}

}  // namespace hone
