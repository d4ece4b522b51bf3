#include "app/studio/status_bar.h"

#include <QAction>
#include <QLabel>
#include <QToolButton>
#include <algorithm>

#include "app/studio/job_indicator.h"
#include "codegen/targets.h"
#include "driver/model/given_sizes.h"
#include "views/common/icons.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr int kMostLinesInTip = 12;

// A line for each set of sizes.
QStringList plannedSizesText(const Model& model) {
  const std::vector<OpenDimension> dimensions = openDimensionsOf(model);
  QStringList lines;
  for (const SymbolValues& sizes : plannedSizesOf(model)) {
    const auto guessed =
        lines.isEmpty() ? std::ranges::count(dimensions, true, &OpenDimension::isGuessed) : 0;
    const QString line = guessed == 0 ? StatusBar::tr("Planned for %1 (given)")
                         : guessed == std::ssize(dimensions)
                             ? StatusBar::tr("Planned for %1 (guessed)")
                             : StatusBar::tr("Planned for %1 (partly guessed)");
    lines << line.arg(toQString(sizesText(dimensions, sizes)));
  }
  return lines;
}

}  // namespace

StatusBar::StatusBar(Document& document, QAction* showProblems, QAction* showLog)
    : document_(document), summary_(makeLabel({}, "muted")), showProblems_(showProblems) {
  setSizeGripEnabled(false);
  summary_->setObjectName("modelSummary");
  summary_->setContentsMargins(6, 4, 0, 4);
  summary_->setMinimumWidth(1);
  addWidget(summary_, 1);

  showLog->setIcon(icon("log"));
  countProblems();
  for (QAction* action : {showProblems, showLog}) {
    QToolButton* button = makeButton(action);
    button->setAutoRaise(true);
    addPermanentWidget(button);
  }
  for (const TrackedJob& job : document.jobs().all()) {
    addIndicator(job);
  }
  connect(&document.jobs(), &JobTracker::added, this, &StatusBar::addIndicator);
  connect(&document.messages(), &Messages::findingsChanged, this, &StatusBar::countProblems);
  for (const auto signal :
       {&Document::modelChanged, &Document::settingsChanged, &Document::schedulesChanged}) {
    connect(&document, signal, this, &StatusBar::summarize);
  }
}

void StatusBar::addIndicator(const TrackedJob& job) {
  auto* indicator = new JobIndicator(job.id, *job.job, job.activity);
  insertPermanentWidget(1, indicator);
  indicator->setVisible(job.job->isRunning());
}

void StatusBar::summarize() {
  const ModelPtr& model = document_.model();
  if (!model) {
    summary_->clear();
    summary_->setToolTip({});
    return;
  }
  const Project& settings = document_.settings();
  QStringList parts = {tr("Kernels tuned: %L1 of %L2")
                           .arg(std::ranges::count_if(document_.schedules(), &ChosenSchedule::tuned))
                           .arg(model->tasks.size()),
                       tr("FLOPs: %1").arg(formatFlops(model->flops())),
                       tr("Target: %1").arg(toQString(fullNameOf(document_.target()))),
                       tr("Threads: %L1").arg(settings.threads == 0 ? usableCores() : settings.threads)};
  const QStringList planned = plannedSizesText(*model);
  if (!planned.isEmpty()) {
    parts.insert(1, planned.size() == 1
                        ? planned[0]
                        : tr("%1, and %2 more").arg(planned[0], QLocale().toString(planned.size() - 1)));
  }
  summary_->setToolTip(planned.isEmpty() ? QString()
                                         : plainToolTip(planned.mid(0, kMostLinesInTip).join('\n')));
  if (model->darknetBatchNorm) {
    parts << (model->darknetBatchNorm->formula == DarknetBatchNorm::Fork
                  ? tr("Batch norm: YOLOv4 fork")
                  : tr("Batch norm: original Darknet"));
  }
  if (!settings.opening.disabledPasses.empty()) {
    parts << tr("Passes off: %L1").arg(settings.opening.disabledPasses.size());
  }
  if (!settings.schedules.empty()) {
    parts << tr("Edited schedules: %L1").arg(settings.schedules.size());
  }
  summary_->setText(parts.join(QStringLiteral("   ·   ")));
}

void StatusBar::countProblems() {
  const QList<Finding>& findings = document_.messages().findings();
  const bool hasError = std::ranges::count(findings, Finding::Severity::Error, &Finding::severity) > 0;
  showProblems_->setIcon(icon(findings.isEmpty() ? "check" : (hasError ? "error" : "warning")));
  showProblems_->setIconText(tr("Problems: %L1").arg(findings.size()));
}

}  // namespace hone
