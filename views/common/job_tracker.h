#pragma once

#include <QList>
#include <QObject>

#include "views/common/job.h"

namespace hone {

class Messages;

// A long job that the status bar shows, with its progress and a button that calls Job::stop().
struct TrackedJob {
  enum class Kind : uint8_t {
    Plain,
    Timing,  // It times code, or would spoil another job's timings, as an export does.
  };

  // What would end it and lose a long wait's result, so that the window asks first.
  enum class LostWith : uint8_t {
    Nothing,  // It is quick, or stores as it goes.
    Model,
    Window,  // It needs no model, and goes on when that is replaced.
  };

  Job* job = nullptr;
  const char* id = "";  // The button's object name is this plus "Button".
  QString activity;     // "Tuning"
  QString failure;      // The headline under which a failure is reported; empty if the owner reports it.
  Kind kind = Kind::Plain;
  LostWith lostWith = LostWith::Nothing;
};

// The window's long jobs.
class JobTracker : public QObject {
  Q_OBJECT

 public:
  explicit JobTracker(Messages& messages) : messages_(messages) {}

  // Call it once for each job. The job is cancelled when the model is replaced and when the window closes.
  void track(const TrackedJob& tracked);
  const QList<TrackedJob>& all() const { return jobs_; }
  bool isTiming() const;  // A Timing job is running, or its thread has yet to end.

  void stopAll();  // As each one's button would.
  void cancelAll();
  void cancelThoseOfTheModel(
      const Job& opening);  // All that need the model, but for the one that replaces it.

 signals:
  void added(const hone::TrackedJob& job);
  void activityChanged();
  void aboutToCancel();  // Jobs are about to be stopped or cancelled: drop what is queued behind them.

 private:
  Messages& messages_;
  QList<TrackedJob> jobs_;
};

}  // namespace hone
