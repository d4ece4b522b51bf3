#pragma once

#include <span>

#include "driver/tune/model_bench.h"
#include "driver/tune/tune.h"
#include "search/tuner.h"

namespace hone {

// Roughly what timeWholeModel takes with no heats: before there is a bench, and once there is.
double secondsToTimeModel(const Model& model, const Target& target, int threads);
double secondsToTimeModel(const ModelBench& bench);

// A kernel alone is not quite the kernel in its model. So this withdraws the champions that are slower there
// than their defaults, or whose results are in doubt. Until `deadline`, on the budget's clock, it lets the
// runners-up challenge them there. It changes `tasks` and the log, and ends by timing the result. `plain` is
// the tasks' model with default schedules. Throws Cancelled.
ModelTiming timeWholeModel(ModelBench& bench, const EntrantPtr& plain, std::span<TuningTask> tasks,
                           RunLog& log, Budget& budget, double deadline);

}  // namespace hone
