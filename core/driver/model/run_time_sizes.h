#pragma once

#include <map>

#include "driver/model/model.h"

// What the inputs' shapes do not decide: sizes that depend on values, and how often loops run.
namespace hone {

// If the imported graph has any of those, runs as much of it as they need on the model's first sample. What
// the run finds becomes their estimates, and Model::iterations. If it fails, that is a warning, and the
// guesses stay.
void measureRunTimeSizes(Model& model, const Progress& progress);

// For each node in a loop of the final graph, how often it runs in a typical run of the model. A loop whose
// count is neither measured nor decided by shapes counts as one iteration.
std::map<NodeId, int64_t> repeatsOf(const Model& model);

}  // namespace hone
