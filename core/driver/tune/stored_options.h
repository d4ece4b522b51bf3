#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "driver/model/model.h"
#include "driver/tune/tune_options.h"
#include "store/rows.h"

// Between a run's options and the settings that its database keeps.
namespace hone {

// A resumed run keeps the parameters that it began with, wherever their file is now.
CostModelOptions costModelOptionsOf(const TuneOptions& options, const std::optional<RunSummary>& resumed);

RunSettings settingsOf(const Model& model, TuneOptions options, const CostModelOptions& costModel);

// Throws UserError if going on with `settings` would make one run of two unlike ones.
void requireSameRun(const RunSummary& resumed, const RunSettings& settings);

// The model with the answers that these trials of one run have left.
Model withChoicesOfRun(const Model& model, std::span<const ChoiceTrialRow> trials);

// The options that continue a stored run of `model`: the given one, or else its latest. The caller may raise
// the limits. Throws UserError if there is no such run.
TuneOptions optionsToResume(const Model& model, const std::filesystem::path& database,
                            std::optional<int64_t> run = {});

}  // namespace hone
