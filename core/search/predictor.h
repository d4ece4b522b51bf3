#pragma once

#include "search/strategy.h"
#include "store/run_log.h"

namespace hone {

struct PredictedTimes {
  double defaultSeconds = 0;
  double chosenSeconds = 0;
};

// Searches with a pretrained cost model alone, and stores its choice as a prediction. Throws Cancelled.
PredictedTimes predictSchedule(TuningTask& task, const Strategy& strategy, const Round::Tools& tools,
                               RunLog& log);

}  // namespace hone
