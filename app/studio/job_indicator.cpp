#include "app/studio/job_indicator.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

#include "views/common/job.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

// Coarse, because each step repaints while kernels are being timed.
constexpr int kProgressSteps = 100;

}  // namespace

JobIndicator::JobIndicator(const char* id, Job& job, const QString& activity) {
  QLabel* label = makeLabel(activity);
  auto* bar = new QProgressBar;
  bar->setRange(0, kProgressSteps);
  bar->setTextVisible(false);
  bar->setFixedWidth(140);
  bar->setAccessibleName(activity);
  QAction* stop = makeAction(this, id, tr("Stop"));

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(8, 0, 8, 0);
  row->addWidget(label);
  row->addWidget(bar);
  row->addWidget(makeIconButton(stop, "close"));

  connect(stop, &QAction::triggered, &job, &Job::stop);
  connect(&job, &Job::progressed, bar,
          [bar](double fraction) { bar->setValue(qRound(fraction * kProgressSteps)); });
  connect(&job, &Job::stateChanged, this, [=, this, &job] {
    label->setText(job.isStopping() ? tr("Stopping…") : activity);
    stop->setEnabled(!job.isStopping());
    if (!job.isStopping()) {
      bar->setValue(0);
    }
    setVisible(job.isRunning());
  });
  connect(&job, &Job::destroyed, this, [this] {
    hide();
    deleteLater();
  });
}

}  // namespace hone
