#include "views/tuning/tuning_queue.h"

#include <QCoreApplication>

#include "driver/tune/stored_options.h"
#include "store/records.h"
#include "views/common/text.h"
#include "views/tuning/devices_dialog.h"
#include "views/tuning/draw_gate.h"

namespace hone {
namespace {

constexpr std::chrono::milliseconds kDrawInterval{500};
constexpr std::chrono::milliseconds kSettlingTime{5};  // Item views lay themselves out on timers.

RunSet startingPoint(const TuneOptions& options, int64_t run, const Model& model) {
  if (options.resume) {
    return readRunSet(options.database, {run}, model);
  }
  return {.database = options.database,
          .comparison = {.runs = {{.summary = TuningRecords(options.database).run(run)}}},
          .importances = {{}}};
}

}  // namespace

// What both threads use. The tuner's may outlive the queue.
struct TuningQueue::Shared {
  ModelPtr model;
  PauseSwitch pause;
  DrawGate gate;
  std::mutex mutex;
  int position = 0;                // As in Status.
  std::vector<TrialEvent> trials;  // Of that run, and not yet shown. Their tasks are the open model's, or -1.
};

TuningQueue::TuningQueue(Document& document) : document_(document) {
  document.jobs().track({&job_, "cancelTuning", tr("Tuning"), tr("Tuning failed"), TrackedJob::Kind::Timing});
  drawTimer_.setInterval(kDrawInterval);
  connect(&drawTimer_, &QTimer::timeout, this, [this] {
    if (shared_->gate.tryToBeginDrawing()) {
      draw();
    }
  });
  connect(&job_, &Job::stateChanged, this, &TuningQueue::followJob);
  connect(&job_, &Job::staleRunEnded, &document, &Document::notifyRecordsChanged);
  connect(&document.jobs(), &JobTracker::aboutToCancel, this, [this] { begun_.clear(); });
}

void TuningQueue::start(std::vector<TuneOptions> runs) {
  for (TuneOptions& options : runs) {
    options.target = document_.target();
    options.database = toPath(document_.recordsFile());
    options.worker = document_.worker();
    options.measuring.runners = runnersInUse();
  }
  const auto count = static_cast<int>(runs.size());
  launch([runs = std::move(runs)] { return runs; }, count);
}

void TuningQueue::resume(const RunSummary& run) {
  launch(
      [model = document_.model(), database = toPath(document_.recordsFile()), worker = document_.worker(),
       id = run.id, runners = runnersInUse()] {
        TuneOptions options = optionsToResume(*model, database, id);
        options.worker = worker;
        options.measuring.runners = runners;
        return std::vector{options};
      },
      1);
}

void TuningQueue::launch(Plan plan, int count) {
  shared_ = std::make_shared<Shared>();
  shared_->model = document_.model();
  status_ = {.count = count};
  begun_.clear();
  drawTimer_.start();
  job_.start([this, shared = shared_, plan = std::move(plan)](
                 const JobContext& context) { return work(this, *shared, plan, context); },
             [this](const std::vector<TuneReport>& reports) { announce(reports); });
  emit job_.progressed(0);  // A bar with no fraction would be animated.
}

// On the job's thread, which uses `queue` only in what it posts.
std::vector<TuneReport> TuningQueue::work(TuningQueue* queue, Shared& shared, const Plan& plan,
                                          const JobContext& context) {
  const std::stop_token& stop = context.progress.stop;
  std::vector<TuneReport> reports;
  const TaskPositions positions = positionsOfTasks(*shared.model);
  for (const TuneOptions& options : plan()) {
    shared.pause.waitUntilResumed(stop);
    if (stop.stop_requested()) {
      break;
    }
    TuneObserver observer;
    observer.onStart = [&](int64_t run) {
      const auto set = std::make_shared<RunSet>(startingPoint(options, run, *shared.model));
      const std::lock_guard lock(shared.mutex);
      shared.trials.clear();
      ++shared.position;
      shared.gate.tryToBeginDrawing();
      context.post([queue, set] { queue->begin(set); });
    };
    observer.onTrial = [&](const TrialEvent& trial) {
      const std::lock_guard lock(shared.mutex);
      const auto own = positions.find(trial.taskRow.kernel);
      shared.trials.emplace_back(trial).task = own != positions.end() ? own->second : -1;
    };
    observer.onHeat = [&](std::span<const ChoiceTrialRow> trials, double done) {
      context.post([queue, done, trials = std::vector(trials.begin(), trials.end())] {
        queue->takeHeat(trials, done);
      });
    };
    observer.onPrediction = [&](const std::string& /*task*/, double done) {
      context.post([queue, done] { emit queue->job_.progressed(done); });
    };
    observer.onTiming = [&](bool timing) {
      if (timing) {
        shared.gate.beginTiming(stop);
      } else if (shared.gate.endTiming()) {
        context.post([queue] { queue->draw(); });
      }
    };
    observer.onStage = [&](TuneStage stage) {
      context.post([queue, stage] { queue->status_.stage = stage; });
    };
    reports.push_back(tune(*shared.model, options, observer, stop, &shared.pause));
  }
  return reports;
}

void TuningQueue::begin(std::shared_ptr<RunSet> run) {
  live_ = std::move(run);
  begun_.push_back(live_->first().summary.id);
  ++status_.position;
  document_.messages().log(tr("Tuning run %1 began.").arg(begun_.back()));
  emit runBegan();
  draw();
}

// The next heat begins by building, so this may draw at once.
void TuningQueue::takeHeat(const std::vector<ChoiceTrialRow>& trials, double done) {
  RunAnalysis& run = live_->comparison.runs.front();
  for (const ChoiceTrialRow& trial : trials) {
    run.summary.seconds = run.choiceTrials.emplace_back(trial).elapsedSeconds;
  }
  emit job_.progressed((status_.position - 1 + done) / status_.count);
  emit trialsAdded();
}

void TuningQueue::takeTrials() {
  std::vector<TrialEvent> trials;
  {
    const std::lock_guard lock(shared_->mutex);
    // Those of a run whose beginning is still on its way here must wait for it.
    if (shared_->position == status_.position) {
      trials.swap(shared_->trials);
    }
  }
  if (trials.empty()) {
    return;
  }
  const TrialEvent& last = trials.back();
  status_.secondsLeft = last.secondsLeft;
  status_.isMachineBusy = last.isMachineBusy;
  if (last.secondsLeft) {
    *status_.secondsLeft += (status_.count - status_.position) * (last.elapsedSeconds + *last.secondsLeft);
  }
  emit job_.progressed((status_.position - 1 + last.fraction) / status_.count);
  for (TrialEvent& trial : trials) {
    live_->add(std::move(trial));
  }
  emit trialsAdded();
}

// The gate is open. Widgets paint from the event loop, so it closes only once they have.
void TuningQueue::draw() {
  takeTrials();
  emit statusChanged();
  QTimer::singleShot(kSettlingTime, this, [shared = shared_] {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
    shared->gate.endDrawing();
  });
}

void TuningQueue::announce(const std::vector<TuneReport>& reports) {
  QStringList lines;
  for (const TuneReport& report : reports) {
    QString line =
        tr("Run %1: %L2 trials in %3.").arg(report.run).arg(report.trials).arg(formatClock(report.seconds));
    if (report.predictions > 0) {
      line =
          tr("Run %1 measured nothing. Its schedules are predicted to be %L2× as fast as the default ones.")
              .arg(report.run)
              .arg(report.defaultSeconds / report.tunedSeconds, 0, 'f', 2);
    }
    if (report.model) {
      line += ' ' + tr("The whole model takes %1 tuned, and %2 untuned.")
                        .arg(formatDuration(report.model->tunedSeconds),
                             formatDuration(report.model->defaultSeconds));
    }
    if (!report.choices.empty()) {
      line += ' ' + tr("Graph choices that beat the default: %L1.").arg(report.choices.size());
    }
    if (report.stoppedByItself) {
      line += ' ' + tr("It stopped because another round might gain only %L1%.")
                        .arg(100 * report.prospects.expectedShare, 0, 'f', 1);
    }
    if (report.wasMachineBusy()) {
      line += ' ' + tr("Other programs disturbed %L1 of %L2 timings, which were taken again.")
                        .arg(report.disturbedTimings)
                        .arg(report.timings);
    }
    lines << line;
    document_.messages().log(line);
  }
  if (reports.size() == 1 && !status_.stopping) {
    document_.messages().announce(tr("Tuning finished"), lines.front());
  }
}

void TuningQueue::followJob() {
  status_.stopping = job_.isStopping();
  const bool hasEnded = shared_ && !job_.isRunning();
  if (hasEnded) {
    drawTimer_.stop();
    shared_.reset();
    live_.reset();
    status_ = {};
  }
  emit statusChanged();
  if (hasEnded) {
    if (!begun_.empty()) {
      emit ended(std::exchange(begun_, {}));
    }
    document_.notifyRecordsChanged();
  }
}

void TuningQueue::setPaused(bool paused) {
  if (shared_) {
    shared_->pause.setPaused(paused);
    status_.paused = paused;
    emit statusChanged();
  }
}

void TuningQueue::stop() { job_.stop(); }

TuningQueue::Status TuningQueue::status() const {
  Status status = status_;
  status.running = job_.isRunning();
  return status;
}

}  // namespace hone
