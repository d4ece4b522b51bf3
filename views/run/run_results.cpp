#include "views/run/run_results.h"

#include <QAction>
#include <QGridLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>
#include <cmath>

#include "views/common/icons.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/outputs_model.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

constexpr int kPictureSide = 128;
constexpr int kBarSteps = 1000;
constexpr QSize kBarSize(90, 8);

}  // namespace

RunResults::RunResults(Document& document)
    : times_(new QWidget),
      tuned_(new ResultFigure("runTuned", tr("Tuned"))),
      untuned_(new ResultFigure("runUntuned", tr("Untuned"))),
      speedup_(new ResultFigure("runSpeedup", tr("Speed-up"))),
      verdict_(new Verdict(document, "runVerdict")),
      picture_(makeLabel()),
      classes_(new QGridLayout),
      outputs_(new OutputsModel) {
  setAttribute(Qt::WA_StyledBackground);
  outputs_->setParent(this);
  auto* figures = new QHBoxLayout(times_);
  figures->setContentsMargins({});
  for (ResultFigure* figure : {tuned_, untuned_, speedup_}) {
    figures->addWidget(figure, 1);
  }
  classes_->setColumnStretch(0, 1);
  auto* seen = new QHBoxLayout;
  seen->addWidget(picture_);
  seen->addLayout(classes_, 1);

  auto* table = new Table("runOutputs", outputs_, OutputsModel::Values);
  table->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
  table->setMinimumHeight(4 * fontMetrics().height());
  QAction* save = makeAction(this, "runSave", tr("Save Outputs…"));
  save->setIcon(icon("save"));
  connect(save, &QAction::triggered, this, &RunResults::saveRequested);

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(14, 12, 14, 8);
  column->setSpacing(12);
  column->addWidget(times_);
  column->addWidget(verdict_);
  column->addLayout(seen);
  column->addWidget(table, 1);
  column->addWidget(makeButton(save), 0, Qt::AlignRight);
}

void RunResults::setResult(const RunResult& result, RunRequest::Reference reference) {
  showTimes(result);
  showClasses(result);
  outputs_->setResult(result);
  verdict_->setVisible(result.verification.has_value());
  const bool isOwn = reference == RunRequest::Reference::Unoptimised;
  if (result.verification && result.verification->agrees()) {
    verdict_->showAgreement(
        isOwn ? tr("Agrees with the unoptimised graph") : tr("Agrees with the expected outputs"),
        *result.verification);
  } else if (result.verification) {
    verdict_->showDivergence(
        isOwn ? tr("Differs from the unoptimised graph") : tr("Differs from the expected outputs"),
        result.verification->divergence.value());
  }
}

void RunResults::showTimes(const RunResult& result) {
  times_->setVisible(result.untunedTime.has_value());
  if (!result.untunedTime) {
    return;
  }
  const auto showTime = [](ResultFigure* figure, const TimeStatistics& time) {
    figure->setValue(formatDuration(time.median), tr("best %1").arg(formatDuration(time.min)));
  };
  const QString how =
      tr("Runs: %1, threads: %2")
          .arg(QLocale().toString(result.untunedTime->runs), QLocale().toString(result.threads));
  showTime(untuned_, *result.untunedTime);
  if (result.tunedTime) {
    showTime(tuned_, *result.tunedTime);
    speedup_->setValue(
        QLocale().toString(result.untunedTime->median / result.tunedTime->median, 'f', 2) + "×", how);
  } else {
    tuned_->setValue({}, tr("Only default schedules"));
    speedup_->setValue({}, how);
  }
}

void RunResults::showClasses(const RunResult& result) {
  picture_->setVisible(!result.picture.isNull());
  if (!result.picture.isNull()) {
    const int side = qRound(kPictureSide * devicePixelRatioF());
    QPixmap pixmap =
        QPixmap::fromImage(result.picture.scaled(side, side, Qt::KeepAspectRatio, Qt::SmoothTransformation));
    pixmap.setDevicePixelRatio(devicePixelRatioF());
    picture_->setPixmap(pixmap);
  }
  while (const std::unique_ptr<QLayoutItem> item{classes_->takeAt(0)}) {
    delete item->widget();
  }
  for (int row = 0; const RankedClass& entry : result.classes) {
    QLabel* name = makeLabel(entry.label.empty() ? tr("Class %1").arg(entry.index) : toQString(entry.label),
                             row == 0 ? "heading" : "");
    name->setObjectName("runClass" + QString::number(row));
    name->setMinimumWidth(1);
    name->setToolTip(plainToolTip(name->text() + '\n' +
                                  tr("Class %1, score %2").arg(entry.index).arg(formatValue(entry.score))));
    auto* bar = new QProgressBar;
    bar->setRange(0, kBarSteps);
    bar->setValue(std::isfinite(entry.probability) ? qRound(entry.probability * kBarSteps) : 0);
    bar->setTextVisible(false);
    bar->setFixedSize(kBarSize);
    classes_->addWidget(name, row, 0);
    classes_->addWidget(bar, row, 1);
    classes_->addWidget(makeLabel(QLocale().toString(entry.probability * 100, 'f', 1) + QLocale().percent()),
                        row++, 2, Qt::AlignRight);
  }
}

}  // namespace hone
