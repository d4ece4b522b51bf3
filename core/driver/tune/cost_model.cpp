#include "driver/tune/cost_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "codegen/targets.h"
#include "cost/trees/prior.h"
#include "kernel/text.h"
#include "store/records.h"
#include "store/run_target.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/replace_file.h"

namespace hone {
namespace {

constexpr double kDescribingShare = 0.1;  // Of a grid search's progress.

struct StoredTask {
  Kernel kernel;
  FeatureContext context;
  uint64_t key = 0;  // The same for one kernel, target and thread count in any run.
};

struct StoredTrial {
  int task = 0;
  std::string schedule;
  uint64_t key = 0;  // The same for one schedule of a task in any run.
  double speed = 0;  // Over that of the task's first valid trial; 0 if it timed out.
  Features features;
};

// Reads runs into one numbering of tasks, and keeps the study's account of them.
class TrialReader {
 public:
  TrialReader(CostModelStudy& study, const CostModelOptions& model)
      : study_(study), model_(makeCostModel(model)) {}

  std::vector<StoredTrial> read(const TuningRecords& records, int64_t id, std::optional<int> limit = {}) {
    RunSummary run;
    std::vector<TaskRow> taskRows;
    std::vector<TrialRow> rows;
    records.atOneMoment([&] {
      run = records.run(id);
      taskRows = records.tasks(id);
      rows = records.trials(id);
    });
    rows.resize(std::min<size_t>(rows.size(), limit.value_or(INT32_MAX)));

    const Target target = resolveTarget(fullTargetOf(run));
    std::map<int64_t, int> numbers;
    for (const TaskRow& row : taskRows) {
      numbers[row.id] = static_cast<int>(tasks_.size());
      study_.tasks.push_back({id, row.name});
      tasks_.push_back({parseKernel(row.kernel),
                        {target, run.threads, row.flops},
                        hashText(fmt::format("{} {} {}", run.target, run.threads, row.kernel))});
    }
    std::vector<StoredTrial> trials;
    for (TrialRow& row : rows) {
      const bool isTimed = row.relativeTime.value_or(0) > 0;
      if (!isTimed && row.failure != "timeout") {
        ++study_.skippedTrials;
        continue;
      }
      const int task = numbers.at(row.task);
      const uint64_t key = hashText(fmt::format("{} {}", tasks_[task].key, row.schedule));
      trials.push_back({task, std::move(row.schedule), key, isTimed ? 1 / *row.relativeTime : 0});
    }
    return trials;
  }

  std::vector<StoredTrial> readAll(const std::filesystem::path& database, const Progress& progress) {
    const TuningRecords records(database);
    std::vector<StoredTrial> trials;
    for (const RunSummary& run : records.runs()) {
      progress.update("Reading the trials", 0);
      std::ranges::move(read(records, run.id), std::back_inserter(trials));
    }
    return trials;
  }

  // Drops the trials that this version of Hone cannot lower.
  void describe(std::vector<StoredTrial>& trials, const Progress& progress, double share) {
    constexpr size_t kTrialsPerUpdate = 64;
    for (size_t first = 0; first < trials.size(); first += kTrialsPerUpdate) {
      progress.update("Lowering the stored schedules",
                      share * static_cast<double>(first) / static_cast<double>(trials.size()));
      forEachInParallel(std::min(kTrialsPerUpdate, trials.size() - first), usableCores(), [&](size_t i) {
        StoredTrial& trial = trials[first + i];
        const StoredTask& task = tasks_[trial.task];
        try {
          trial.features = model_->describe(task.kernel, parseSchedule(trial.schedule), task.context);
        } catch (const UserError&) {
          trial.features = {};
        }
      });
    }
    study_.skippedTrials += static_cast<int>(
        std::erase_if(trials, [](const StoredTrial& trial) { return trial.features.values.empty(); }));
  }

  uint64_t taskKeyOf(const StoredTrial& trial) const { return tasks_[trial.task].key; }
  const Target& targetOf(const StoredTrial& trial) const { return tasks_[trial.task].context.target; }

 private:
  CostModelStudy& study_;
  std::unique_ptr<CostModel> model_;
  std::vector<StoredTask> tasks_;
};

using BestSpeeds = std::map<int, double>;  // By task.

BestSpeeds bestSpeedsOf(const std::vector<StoredTrial>& trials) {
  BestSpeeds best;
  for (const StoredTrial& trial : trials) {
    best[trial.task] = std::max(best[trial.task], trial.speed);
  }
  return best;
}

std::vector<TrainingSample> samplesOf(const std::vector<StoredTrial>& trials, const BestSpeeds& best) {
  std::vector<TrainingSample> samples;
  samples.reserve(trials.size());
  for (const StoredTrial& trial : trials) {
    samples.push_back({&trial.features, trial.speed > 0 ? trial.speed / best.at(trial.task) : 0, trial.task});
  }
  return samples;
}

std::vector<CostModelOptions> settingsOf(const GridSearchOptions& options) {
  std::vector<CostModelOptions> settings;
  for (const std::string& name : options.costModels) {
    if (const auto names = treeModelNames(); std::ranges::count(names, name) == 0) {
      throw UserError("there is no cost model '{}' with parameters to search; the choices are {}", name,
                      fmt::join(names, ", "));
    }
    for (Loss loss : options.losses) {
      for (const TreeParameters& parameters : parameterGrid()) {
        settings.push_back({name, options.seed, loss, parameters});
      }
    }
  }
  return settings;
}

}  // namespace

CostModelStudy searchCostModelGrid(const GridSearchOptions& options, const Progress& progress) {
  if (options.folds < 2 || options.folds > 20) {
    throw UserError("--folds must be from 2 to 20");
  }
  if (options.maxTrials < options.folds) {
    throw UserError("--max-trials must be at least the number of folds");
  }
  const std::vector<CostModelOptions> settings = settingsOf(options);
  CostModelStudy study;
  TrialReader reader(study, {.usesPrior = true});
  std::vector<StoredTrial> trials = reader.readAll(options.database, progress);
  const BestSpeeds best = bestSpeedsOf(trials);
  // Hashes are in no order that has to do with speed, so they serve to draw the trials and to deal the folds.
  for (StoredTrial& trial : trials) {
    trial.key = hashText(fmt::format("{} {}", options.seed, trial.key));
  }
  std::ranges::sort(trials, {}, [](const StoredTrial& trial) { return std::pair(trial.key, trial.task); });
  trials.resize(std::min<size_t>(trials.size(), options.maxTrials));
  reader.describe(trials, progress, kDescribingShare);
  study.trials = static_cast<int>(trials.size());

  std::vector<uint64_t> keys(trials.size());
  std::ranges::transform(trials, keys.begin(), &StoredTrial::key);
  const std::vector<Fold> folds = makeFolds(samplesOf(trials, best), keys, options.folds);
  for (size_t i = 0; i < settings.size(); ++i) {
    progress.update(
        fmt::format("Setting {} of {}", i + 1, settings.size()),
        std::lerp(kDescribingShare, 1, static_cast<double>(i) / static_cast<double>(settings.size())));
    study.results.push_back(validate(settings[i], folds, progress));
  }
  std::multimap<double, Validation> ranked;  // Equals stay in the grid's order, so the defaults win a tie.
  for (Validation& result : study.results) {
    const double place = -result.mean.spearman.value_or(-2);
    ranked.emplace(place, std::move(result));
  }
  std::ranges::transform(ranked, study.results.begin(), [](auto& entry) { return std::move(entry.second); });
  if (study.results.empty() || !study.results.front().mean.spearman) {
    throw UserError("{}: no task has enough trials to rank; tune for longer first",
                    options.database.string());
  }
  return study;
}

CostModelStudy trainPriorOnRecords(const PriorOptions& options, const Progress& progress) {
  requireReplaceable(options.output, FileKind::CostModelPrior, {options.database});
  CostModelStudy study;
  TrialReader reader(study, {.name = options.costModel});
  std::vector<StoredTrial> trials = reader.readAll(options.database, progress);
  reader.describe(trials, progress, 1);
  study.trials = static_cast<int>(trials.size());
  replaceFile(options.output, trainPrior(samplesOf(trials, bestSpeedsOf(trials)), options.costModel,
                                         options.seed, [&] { return progress.stop.stop_requested(); }));
  return study;
}

CostModelStudy evaluateCostModel(const EvaluationOptions& options, const Progress& progress) {
  checkOptions(options.model);
  const bool learns = options.trainTrials != 0;
  if (options.trainTrials.value_or(1) < (makeCostModel(options.model)->isTrained() ? 0 : 1)) {
    throw UserError("--train-trials must be 1 or more, or 0 for a cost model that starts from a prior");
  }
  CostModelStudy study;
  TrialReader reader(study, options.model);
  std::vector<StoredTrial> training =
      learns ? reader.read(TuningRecords(options.database), options.trainRun, options.trainTrials)
             : std::vector<StoredTrial>();
  std::vector<StoredTrial> test = reader.read(
      TuningRecords(options.testDatabase.empty() ? options.database : options.testDatabase), options.testRun);
  reader.describe(training, progress, 1);
  if (learns && training.empty()) {
    throw UserError("run {} has no timed trial to train on", options.trainRun);
  }
  study.trials = static_cast<int>(training.size());

  // A prediction of 1 means the best that training saw, so a kernel that it saw is measured against that.
  const BestSpeeds trainedBest = bestSpeedsOf(training);
  BestSpeeds testBest = bestSpeedsOf(test);
  std::map<uint64_t, double> bestOfKernel;
  std::set<uint64_t> seen;
  for (const StoredTrial& trial : training) {
    seen.insert(trial.key);
    bestOfKernel[reader.taskKeyOf(trial)] = trainedBest.at(trial.task);
  }
  std::erase_if(test, [&](const StoredTrial& trial) { return seen.contains(trial.key); });
  reader.describe(test, progress, 1);
  if (test.empty()) {
    throw UserError("run {} has no timed schedule that is not among the {} training trials", options.testRun,
                    training.size());
  }
  for (const StoredTrial& trial : test) {
    if (const double best = bestOfKernel[reader.taskKeyOf(trial)]; best > 0) {
      testBest[trial.task] = best;
    }
  }
  const Fold fold{samplesOf(training, trainedBest), samplesOf(test, testBest)};
  CostModelOptions model = options.model;
  model.vectorBytes = reader.targetOf(test.front()).vectorBytes;
  study.results.push_back(validate(model, {&fold, 1}, progress));
  return study;
}

}  // namespace hone
