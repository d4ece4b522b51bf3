#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "cost/trees/boosted_trees.h"
#include "cost/trees/objective.h"

namespace hone {

// Several programs' rows in one matrix, with only some of the features.
struct Packs {
  Packs(std::span<const Features* const> programs, const std::vector<size_t>& columns);

  // Adds each program's rows to its score.
  std::vector<double> addRows(std::vector<double> scores, const std::vector<double>& rowScores) const;

  FeatureMatrix matrix;
  std::vector<int64_t> starts = {0};  // Each program's first row, and then the end.
};

// Leaves out each feature that is constant, or that rises and falls from row to row just as an earlier one
// does, such as the same count in another unit. They are over half, and training's time goes with the rest.
std::vector<size_t> usefulColumns(std::span<const Features* const> programs);

// Grows trees that correct `scores`, and adds their corrections to those. Throws Cancelled.
std::unique_ptr<Booster> boost(const TreeLibrary& library, const CostModelOptions& options,
                               const Packs& packs, Objective& objective, std::vector<double>& scores,
                               const std::function<bool()>& shouldStop);

}  // namespace hone
