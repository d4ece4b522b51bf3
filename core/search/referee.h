#pragma once

#include <vector>

#include "measure/measurer.h"
#include "search/task.h"
#include "store/run_log.h"
#include "support/progress.h"

namespace hone {

// Measures candidates, decides each task's champion, and stores both. The machine's speed drifts, so a
// schedule is only ever compared with others that were timed in turn with it.
class Referee {
 public:
  Referee(Measurer& measurer, RunLog& log, const Stopwatch& runClock)
      : measurer_(measurer), log_(log), runClock_(runClock) {}

  // Builds, checks and times `candidate` beside the champion, and adds it to the task's trials.
  void runTrial(TuningTask& task, Candidate candidate, PhaseSeconds& spent);

  // Checks and times the champion, the default schedule and `challengers` again, and makes the winner
  // champion. A near tie goes to the default schedule, and otherwise to the champion.
  void confirm(TuningTask& task, const std::vector<size_t>& challengers, const TimingEffort& effort,
               PhaseSeconds& spent);

 private:
  Measurement buildAndCheck(const TuningTask& task, const Schedule& schedule,
                            std::optional<double> expectedSeconds, PhaseSeconds& spent);
  Trial measure(const TuningTask& task, Candidate candidate, PhaseSeconds& spent);
  bool passesAgain(TuningTask& task, size_t trial, PhaseSeconds& spent);

  Measurer& measurer_;
  RunLog& log_;
  const Stopwatch& runClock_;
};

// Trials that seem to beat the champion and have not yet had the chance to prove it.
std::vector<size_t> newChallengers(const TuningTask& task);
// The few that came closest to the champion.
std::vector<size_t> finalChallengers(const TuningTask& task);

}  // namespace hone
