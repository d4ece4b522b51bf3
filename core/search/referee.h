#pragma once

#include <vector>

#include "measure/measurer.h"
#include "search/run_clock.h"
#include "search/task.h"
#include "store/run_log.h"

namespace hone {

struct Confirmation {
  TimingEffort effort;
  double weight = 1;  // Against a trial's earlier confirmations.
};

// Measures candidates, decides each task's champion, and stores both. The machine's speed drifts, so a
// schedule is only ever compared with others that were timed in turn with it.
class Referee {
 public:
  // With `repeat`, every trial takes that many samples.
  Referee(Measurer& measurer, RunLog& log, const RunClock& runClock, std::optional<int> repeat);

  // Where there are several machines, it measures the batch too.
  void buildAhead(const TuningTask& task, std::span<const Candidate> batch, PhaseSeconds& spent);
  bool hasMeasuredAhead(const TuningTask& task, const Candidate& candidate) const;

  // Builds, checks and times `candidate` beside the champion, adds it to the task's trials, and returns what
  // was stored.
  TrialRow runTrial(TuningTask& task, const Candidate& candidate, PhaseSeconds& spent);

  // Checks and times the champion, the default schedule and `challengers` again, and crowns the one that has
  // done best over all its confirmations. A near tie goes to the default schedule, or else to the champion.
  void confirm(TuningTask& task, const std::vector<size_t>& challengers, const Confirmation& confirmation,
               PhaseSeconds& spent);

 private:
  static Measurement buildAndCheck(Measurer& measurer, const TuningTask& task, const Schedule& schedule,
                                   std::optional<double> expectedSeconds, PhaseSeconds& spent);
  Measurement measure(Measurer& measurer, const TuningTask& task, const Schedule& schedule,
                      PhaseSeconds& spent) const;
  bool passesAgain(TuningTask& task, size_t trial, PhaseSeconds& spent);

  Measurer& measurer_;
  RunLog& log_;
  const RunClock& runClock_;
  std::optional<int> repeat_;
  std::map<std::string, Measurement> measuredAhead_;  // Of the latest batch, by schedule.
};

// Trials that seem to beat the champion and have not yet had the chance to prove it.
std::vector<size_t> newChallengers(const TuningTask& task);
// The few that came closest to the champion.
std::vector<size_t> finalChallengers(const TuningTask& task);
// For the heats inside the model: trials that came close and are unlike each other, and the default schedule.
std::vector<size_t> challengersInModel(const TuningTask& task);

}  // namespace hone
