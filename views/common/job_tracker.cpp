#include "views/common/job_tracker.h"

#include <algorithm>

#include "views/common/messages.h"

namespace hone {

void JobTracker::track(const TrackedJob& tracked) {
  jobs_ << tracked;
  connect(tracked.job, &Job::stateChanged, this, &JobTracker::activityChanged);
  connect(tracked.job, &Job::staleRunEnded, this, &JobTracker::activityChanged);
  if (!tracked.failure.isEmpty()) {
    connect(tracked.job, &Job::failed, this, [this, headline = tracked.failure](const Problem& problem) {
      messages_.report(headline, problem);
    });
  }
  // Its owner is half destroyed by now, so the news waits.
  connect(tracked.job, &Job::destroyed, this, [this, job = tracked.job] {
    jobs_.removeIf([job](const TrackedJob& other) { return other.job == job; });
    QMetaObject::invokeMethod(this, &JobTracker::activityChanged, Qt::QueuedConnection);
  });
  emit added(tracked);
}

bool JobTracker::isTiming() const {
  return std::ranges::any_of(jobs_, [](const TrackedJob& tracked) {
    return tracked.kind == TrackedJob::Kind::Timing && tracked.job->isAtWork();
  });
}

// These loops go by position, since ending one job may add or remove another.

void JobTracker::stopAll() {
  emit aboutToCancel();
  for (qsizetype i = 0; i < jobs_.size(); ++i) {
    jobs_[i].job->stop();
  }
}

void JobTracker::cancelAll() {
  emit aboutToCancel();
  for (qsizetype i = 0; i < jobs_.size(); ++i) {
    jobs_[i].job->cancel();
  }
}

void JobTracker::cancelThoseOfTheModel(const Job& opening) {
  emit aboutToCancel();
  for (qsizetype i = 0; i < jobs_.size(); ++i) {
    if (jobs_[i].job != &opening && jobs_[i].lostWith != TrackedJob::LostWith::Window) {
      jobs_[i].job->cancel();
    }
  }
}

}  // namespace hone
