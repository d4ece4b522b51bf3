#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cost/evaluation/validation.h"

namespace hone {

// What TaskAccuracy::task counts.
struct StudiedTask {
  int64_t run = 0;
  std::string name;
};

struct CostModelStudy {
  std::vector<StudiedTask> tasks;
  std::vector<Validation> results;  // The best mean Spearman first.
  int trials = 0;                   // That the models learned from.
  int skippedTrials = 0;            // They say nothing of speed, or their schedule can no longer be lowered.
};

struct GridSearchOptions {
  std::filesystem::path database;
  std::vector<std::string> costModels = treeModelNames();
  std::vector<Loss> losses = {Loss::Squared, Loss::Ranking};
  int folds = 4;
  int maxTrials = 2000;  // Of a larger database, this many are drawn.
  uint64_t seed = 0;
};

// Cross-validates each setting of parameterGrid() on a database's trials. Throws UserError and Cancelled.
CostModelStudy searchCostModelGrid(const GridSearchOptions& options, const Progress& progress = {});

struct PriorOptions {
  std::filesystem::path database;
  std::filesystem::path output;
  std::string costModel = "xgb";
  uint64_t seed = 0;
};

// Trains a prior on all of a database's trials, and writes it. There is no result. Throws UserError and
// Cancelled.
CostModelStudy trainPriorOnRecords(const PriorOptions& options, const Progress& progress = {});

struct EvaluationOptions {
  std::filesystem::path database;
  int64_t trainRun = 0;
  std::optional<int> trainTrials;      // The run's first; unset for all. With 0, the prior alone predicts.
  std::filesystem::path testDatabase;  // Empty for the same one.
  int64_t testRun = 0;
  CostModelOptions model;
};

// Tests on those of the test run's schedules that are not among the training trials. There is one result.
// Throws UserError and Cancelled.
CostModelStudy evaluateCostModel(const EvaluationOptions& options, const Progress& progress = {});

}  // namespace hone
