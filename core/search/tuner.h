#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stop_token>

#include "cost/cost_model.h"
#include "measure/measurer.h"
#include "search/strategy.h"
#include "store/run_log.h"

namespace hone {

// When a run ends. Its clock starts when it is made.
struct Budget {
  std::optional<int> trials;
  std::optional<double> seconds;
  std::stop_token stop;
  Stopwatch clock;

  bool mustStop() const { return stop.stop_requested() || (seconds && clock.seconds() >= *seconds); }
};

struct TunerParts {
  Target target;
  int threads = 1;
  uint64_t seed = 0;
  Strategy strategy;
  CostModel& model;
  Measurer& measurer;
  RunLog& log;
  std::function<void(size_t task)> onTrial;  // The trial is that task's last, and is stored.
};

// Measures every task's default schedule, then the other sketches' guesses, then rounds of the strategy's
// candidates, and ends by confirming each task's best few. Returns normally however the budget ends.
void tuneTasks(std::span<TuningTask> tasks, const TunerParts& parts, const Budget& budget);

}  // namespace hone
