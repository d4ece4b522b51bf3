#include "views/tuning/run_figures.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLocale>

#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

RunFiguresBar::RunFiguresBar() {
  setRole(this, "surface");
  (new QHBoxLayout(this))->setContentsMargins(20, 10, 20, 10);
  trials_ = addFigure("trialCount", tr("Trials"));
  failed_ = addFigure("failedCount", tr("Failed"));
  elapsed_ = addFigure("elapsed", tr("Elapsed"));
  untuned_ = addFigure("untunedTime", tr("Kernel time, untuned"));
  tuned_ = addFigure("tunedTime", tr("Kernel time, tuned"));
  speedUp_ = addFigure("speedUp", tr("Speed-up"));
  setFigures({});
}

QLabel* RunFiguresBar::addFigure(const char* id, const QString& caption) {
  QLabel* figure = makeLabel({}, "figure");
  figure->setObjectName(id);
  auto* column = new QVBoxLayout;
  column->setSpacing(0);
  column->addWidget(makeLabel(caption, "muted"));
  column->addWidget(figure);
  static_cast<QHBoxLayout*>(layout())->addLayout(column, 1);
  return figure;
}

void RunFiguresBar::setFigures(const RunFigures& figures) {
  const QString unknown = QStringLiteral("–");
  const std::optional<double>& untuned = figures.untunedSeconds;
  const std::optional<double>& tuned = figures.tunedSeconds;
  trials_->setText(QLocale().toString(figures.trials));
  failed_->setText(QLocale().toString(figures.failedTrials));
  elapsed_->setText(formatClock(figures.elapsedSeconds));
  untuned_->setText(untuned ? formatDuration(*untuned) : unknown);
  tuned_->setText(tuned ? formatDuration(*tuned) : unknown);
  speedUp_->setText(untuned && tuned ? tr("%L1×").arg(*untuned / *tuned, 0, 'f', 2) : unknown);
}

}  // namespace hone
