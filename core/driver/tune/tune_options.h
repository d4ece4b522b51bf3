#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cost/options.h"
#include "driver/options/tuning_budget.h"
#include "measure/measure_options.h"
#include "target/target.h"

namespace hone {

struct Field;

struct TuneOptions {
  Target target;
  std::filesystem::path database;  // Created, or appended to.
  std::filesystem::path worker;    // Empty for the hone-worker beside this program.
  int threads = 0;                 // 0 is every core.
  TuningBudget budget;
  std::string costModel = "xgb";     // One of costModelNames().
  std::string search = "evolution";  // One of strategyNames().
  uint64_t seed = 0;
  std::string name;  // The run's, for people.

  std::optional<Loss> loss;                   // Unset for that of the parameters.
  std::filesystem::path costModelParameters;  // As grid-search writes them; empty for the built-in ones.
  std::filesystem::path costModelWeights;     // For "lstm"; empty for those that come with Hone.
  bool usesPrior = true;                      // These two as in CostModelOptions.
  std::filesystem::path prior;
  std::filesystem::path tuningRecords;  // Earlier records to start from; empty for none.
  std::vector<std::string> tasks;       // By name. Empty for those with a template, or else for all.
  // Schedule text with open factors, by task name. It takes the place of that task's sketches.
  std::map<std::string, std::string> templates;
  int64_t maxLibraryBytes = 0;  // Algorithms whose weights would pass it are not searched; 0 for no limit.
  bool searchesGraph = true;
  MeasureOptions measuring;
  bool predictsOnly = false;  // The cost model alone chooses, and the records are predictions.
  bool timeModel = true;      // End by timing the whole model with and without the records.

  std::optional<int64_t> resume;  // The run to continue; see optionsToResume.

  // A run can be resumed after the records that it started from are gone.
  bool startsFromRecords() const { return !tuningRecords.empty() && (!resume || exists(tuningRecords)); }
};

// All but the target, the database, the worker, the templates and the run to resume.
std::vector<Field> fieldsOf(TuneOptions& options);

}  // namespace hone
