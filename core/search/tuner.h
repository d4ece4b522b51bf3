#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stop_token>

#include "cost/cost_model.h"
#include "measure/measurer.h"
#include "search/experience.h"
#include "search/run_clock.h"
#include "search/strategy.h"
#include "store/run_log.h"

namespace hone {

// When the search ends. Trials and seconds count from the run's first start.
struct Budget {
  std::optional<int> trials;
  std::optional<double> seconds;
  std::optional<int> earlyStopping;  // Trials without a gain, after which a task is left.
  std::stop_token stop;
  const PauseSwitch* pause = nullptr;
  RunClock clock;
  bool stopsWhenLittleIsLeft = false;

  void sitOutPause();
  bool mustStop() const { return stop.stop_requested() || (seconds && clock.seconds() >= *seconds); }
  // From 0 to 1, by the limit that is nearest.
  double shareUsed(int trialsDone) const;
};

struct TunerParts {
  Target target;
  int threads = 1;
  uint64_t seed = 0;
  Strategy strategy;
  CostModel& model;
  Measurer& measurer;
  RunLog& log;
  std::function<void(size_t task, const TrialRow&)> onTrial;  // It is that task's last, and is stored.
  std::optional<int> repeat;                                  // Samples of each trial; unset to adapt.
  Experience experience;
};

// Measures every task's default schedule, then inherited schedules and the other sketches' guesses, then
// rounds of the strategy's candidates, and ends by confirming each task's best few. Returns normally however
// the budget ends, and says whether it stopped because little was left.
bool tuneTasks(std::span<TuningTask> tasks, const TunerParts& parts, Budget& budget);

}  // namespace hone
