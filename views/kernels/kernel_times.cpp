#include "views/kernels/kernel_times.h"

namespace hone {

KernelTimes::KernelTimes(Document& document) : document_(document) {
  document.jobs().track({&job_, "cancelPeaks", tr("Measuring the machine's peaks"),
                         tr("Could not measure the machine's peaks"), TrackedJob::Kind::Timing});
  connect(&document.profiler(), &Profiler::changed, this, [this] {
    job_.cancel();
    peaks_.reset();
    due_ = document_.profiler().profile() != nullptr;
    emit changed();
    measurePeaksIfDue();
  });
  connect(&document.jobs(), &JobTracker::aboutToCancel, this, [this] { due_ = false; });
  connect(&document, &Document::activityChanged, this, &KernelTimes::measurePeaksIfDue, Qt::QueuedConnection);
}

void KernelTimes::setWatched(bool watched) {
  watched_ = watched;
  measurePeaksIfDue();
}

void KernelTimes::measurePeaksIfDue() {
  if (!due_ || !watched_ || !document_.canStartTiming()) {
    return;
  }
  due_ = false;
  job_.start([target = document_.target(), threads = document_.settings().threads](
                 const JobContext& job) { return measurePeaks(target, threads, job.progress); },
             [this](const MachinePeaks& peaks) {
               peaks_ = peaks;
               emit changed();
             });
}

}  // namespace hone
