#pragma once

#include <functional>
#include <span>

#include "driver/model/choices.h"
#include "driver/tune/model_bench.h"
#include "search/tuner.h"

namespace hone {

struct GraphSearchParts {
  ModelBench& bench;
  Budget& budget;
  double deadline;                      // On the budget's clock. No heat begins that would end after it.
  std::vector<ChoiceTrialRow> earlier;  // These answers are not timed again.
  std::function<void(std::span<const ChoiceTrialRow>)> onHeat;
};

// Tries the other answers at the sites of `start`, with default schedules, and returns the fastest graph. The
// user's own answers stay. Throws Cancelled.
EntrantPtr searchGraph(EntrantPtr start, const GraphSearchParts& parts);

// One of those trials, for a user who asks. Throws UserError if the answer changes no kernel or gives other
// results.
ChoiceTrialRow timeChoice(const Model& model, const ModelChoice& choice, const std::string& answer,
                          const CompileOptions& options, const Progress& progress);

}  // namespace hone
