#pragma once

#include <QTimer>
#include <memory>
#include <vector>

#include "driver/tune/tune.h"
#include "views/common/document.h"
#include "views/tuning/run_set.h"

namespace hone {

// Runs tuning runs one after the other, as one job, and passes on their trials while nothing is being timed.
class TuningQueue : public QObject {
  Q_OBJECT

 public:
  struct Status {
    bool running = false;
    bool paused = false;
    bool stopping = false;
    TuneStage stage = TuneStage::Kernels;
    bool isMachineBusy = false;
    int position = 0;  // Of the current run, from 1.
    int count = 0;
    std::optional<double> secondsLeft;  // With the runs that wait.
  };

  explicit TuningQueue(Document& document);

  // The document supplies the model, target, threads and database.
  void start(std::vector<TuneOptions> runs);
  void resume(const RunSummary& run);
  void setPaused(bool paused);
  void stop();  // Also drops the runs that wait.

  Status status() const;
  const std::shared_ptr<RunSet>& live() const { return live_; }  // Null unless a run has begun.

 signals:
  void statusChanged();
  void runBegan();
  void trialsAdded();
  void ended(const std::vector<int64_t>& runs);  // Those that began. It is not sent for a model that is gone.

 private:
  struct Shared;
  using Plan = std::function<std::vector<TuneOptions>()>;

  void launch(Plan plan, int count);
  static std::vector<TuneReport> work(TuningQueue* queue, Shared& shared, const Plan& plan,
                                      const JobContext& context);
  void begin(std::shared_ptr<RunSet> run);
  void takeHeat(const std::vector<ChoiceTrialRow>& trials, double done);
  void takeTrials();
  void draw();
  void announce(const std::vector<TuneReport>& reports);
  void followJob();

  Document& document_;
  Job job_;
  QTimer drawTimer_;
  std::shared_ptr<Shared> shared_;  // Null while idle.
  std::shared_ptr<RunSet> live_;
  std::vector<int64_t> begun_;
  Status status_;
};

}  // namespace hone
