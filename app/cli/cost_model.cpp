#include "driver/tune/cost_model.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "app/cli/flags.h"
#include "app/cli/interrupt.h"
#include "app/cli/progress_bar.h"
#include "app/cli/report.h"
#include "app/cli/speedup_model.h"
#include "store/dataset_file.h"
#include "support/error.h"
#include "support/replace_file.h"

namespace hone::cli {
namespace {

constexpr size_t kSettingsShown = 5;  // Of each cost model.

// What both commands take.
struct CommonFlags {
  std::string database;
  std::optional<std::string> costModel;
  std::optional<std::string> loss;
  std::optional<uint64_t> seed;
  bool json = false;
};

struct GridFlags : CommonFlags {
  GridSearchOptions options;
  std::string output;
};

struct EvaluateFlags : CommonFlags {
  EvaluationOptions options;
  std::string testDatabase;
  std::optional<std::string> parameters;
  std::string weights;
  bool testsAll = false;
  std::string prior;
  bool hasNoPrior = false;
};

Json jsonOf(const Accuracy& accuracy) {
  const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  return {{"spearman", number(accuracy.spearman)},
          {"rmse", number(accuracy.rmse)},
          {"top5", number(accuracy.topScore)}};
}

Json jsonOf(const Validation& result, const CostModelStudy& study) {
  Json json = Json::parse(toJsonText(result.options));
  json.erase("format");
  json.erase("version");
  json["training_seconds"] = result.trainingSeconds;
  json["mean"] = jsonOf(result.mean);
  json["tasks"] = Json::array();
  for (const TaskAccuracy& task : result.tasks) {
    const StudiedTask& about = study.tasks[task.task];
    json["tasks"].push_back({{"run", about.run}, {"task", about.name}, {"trials", task.samples}});
    json["tasks"].back().update(jsonOf(task));
  }
  return json;
}

std::vector<std::string> withFigures(std::vector<std::string> row, const Accuracy& accuracy) {
  for (const std::optional<double>& figure : {accuracy.spearman, accuracy.rmse, accuracy.topScore}) {
    row.push_back(figure ? fmt::format("{:.3f}", *figure) : "-");
  }
  return row;
}

void printTasks(const Validation& result, const CostModelStudy& study) {
  Table rows = {{"Run", "Task", "Trials", "Spearman", "RMSE", "Top 5"}};
  for (const TaskAccuracy& task : result.tasks) {
    const StudiedTask& about = study.tasks[task.task];
    rows.push_back(withFigures({fmt::to_string(about.run), about.name, fmt::to_string(task.samples)}, task));
  }
  printTable(rows);
}

void printSettings(const CostModelStudy& study) {
  Table rows = {{"Cost model", "Loss", "Trees", "Depth", "Leaves", "Rate", "Penalty", "Training s",
                 "Spearman", "RMSE", "Top 5"}};
  std::map<std::string, size_t> shown;
  for (const Validation& result : study.results) {
    const TreeParameters& trees = result.options.parameters;
    if (++shown[result.options.name] <= kSettingsShown) {
      rows.push_back(
          withFigures({result.options.name, std::string(nameOf(result.options.loss)),
                       fmt::to_string(trees.trees), fmt::to_string(trees.maxDepth),
                       fmt::to_string(trees.maxLeaves), fmt::to_string(trees.learningRate),
                       fmt::to_string(trees.l2Penalty), fmt::format("{:.3f}", result.trainingSeconds)},
                      result.mean));
    }
  }
  printTable(rows);
}

void runGridSearch(const GridFlags& flags) {
  GridSearchOptions options = flags.options;
  options.database = flags.database;
  options.seed = flags.seed.value_or(0);
  if (flags.costModel) {
    options.costModels = {*flags.costModel};
  }
  if (flags.loss) {
    options.losses = {lossNamed(*flags.loss)};
  }
  if (!flags.output.empty()) {
    // Before the search, so that minutes of it are not lost to a mistyped name.
    requireReplaceable(flags.output, FileKind::CostModelParameters, {flags.database});
  }
  ProgressBar bar;
  const CostModelStudy study = searchCostModelGrid(options, bar.progress(stopOnInterrupt()));
  bar.clear();
  const Validation& best = study.results.front();
  if (!flags.output.empty()) {
    writeCostModelOptions(flags.output, best.options);
  }

  if (flags.json) {
    Json settings = Json::array();
    for (const Validation& result : study.results) {
      settings.push_back(jsonOf(result, study));
    }
    printJson({{"trials", study.trials},
               {"skipped_trials", study.skippedTrials},
               {"folds", options.folds},
               {"output", flags.output.empty() ? Json() : Json(flags.output)},
               {"settings", settings}});
    return;
  }
  fmt::print(
      "The best of {} settings, by the mean over tasks of {}-fold cross-validation on {} trials ({} "
      "skipped):\n\n",
      study.results.size(), options.folds, study.trials, study.skippedTrials);
  printSettings(study);
  fmt::print("\nThe first, task by task:\n\n");
  printTasks(best, study);
  if (!flags.output.empty()) {
    fmt::print("\nWrote it to {}, for `hone tune --cost-model-parameters`.\n", flags.output);
  }
}

void runEvaluate(const EvaluateFlags& flags) {
  if (flags.options.trainRun == 0 && flags.options.testRun == 0 && DatasetFile::isOne(flags.database)) {
    SpeedupTestOptions options{.dataset = flags.database,
                               .weights = flags.weights,
                               .testsAll = flags.testsAll,
                               .seed = flags.seed.value_or(0)};
    if (flags.costModel || flags.testsAll) {
      options.costModels = {flags.costModel.value_or("lstm")};
    }
    return evaluateOnDataset(options, flags.json);
  }
  if ((flags.options.trainRun == 0 && flags.options.trainTrials != 0) || flags.options.testRun == 0) {
    throw UserError("--train-run and --test-run are required with a tuning database");
  }
  EvaluationOptions options = flags.options;
  options.database = flags.database;
  options.testDatabase = flags.testDatabase;
  CostModelOptions& model = options.model;
  model = flags.parameters ? readCostModelOptions(*flags.parameters) : CostModelOptions();
  model.name = flags.costModel.value_or(model.name);
  model.loss = flags.loss ? lossNamed(*flags.loss) : model.loss;
  model.weights = flags.weights;
  model.usesPrior = !flags.hasNoPrior;
  model.prior = flags.prior;
  model.seed = flags.seed.value_or(model.seed);
  ProgressBar bar;
  const CostModelStudy study = evaluateCostModel(options, bar.progress(stopOnInterrupt()));
  bar.clear();

  const Validation& result = study.results.front();
  if (flags.json) {
    Json json = {{"train_trials", study.trials}, {"skipped_trials", study.skippedTrials}};
    json.update(jsonOf(result, study));
    printJson(json);
    return;
  }
  if (study.trials > 0) {
    fmt::print("Trained {} with the {} loss on {} trials of run {} in {:.3f} s; {} trials were skipped.\n\n",
               model.name, nameOf(model.loss), study.trials, options.trainRun, result.trainingSeconds,
               study.skippedTrials);
  }
  printTasks(result, study);
}

CLI::App& addCommand(CLI::App& parent, const std::string& name, const std::string& purpose,
                     CommonFlags& flags) {
  CLI::App& command = *parent.add_subcommand(name, purpose);
  command.add_option("DB", flags.database, "A database written by `hone tune`")
      ->type_name("FILE")
      ->required();
  command.add_option("--seed", flags.seed, "Seeds whatever is drawn at random (default: 0)");
  addJsonFlag(command, flags.json);
  return command;
}

void addGridSearch(CLI::App& parent) {
  const auto flags = std::make_shared<GridFlags>();
  CLI::App& command = addCommand(parent, "grid-search", "Cross-validate parameters on stored trials", *flags);
  command.add_option("--cost-model", flags->costModel, "xgb or lgb (default: both)");
  command.add_option("--loss", flags->loss, "squared or ranking (default: both)");
  command.add_option("--folds", flags->options.folds,
                     "The parts that the trials are dealt into (default: 4)");
  command.add_option("--max-trials", flags->options.maxTrials,
                     "Draw at most this many trials (default: 2000)");
  command
      .add_option("-o,--output", flags->output, "Write the best setting, for `tune --cost-model-parameters`")
      ->type_name("FILE");
  command.callback([flags] { runGridSearch(*flags); });
}

void addTrainPrior(CLI::App& parent) {
  const auto flags = std::make_shared<GridFlags>();
  CLI::App& command = addCommand(parent, "train-prior", "Train the trees that a run starts from", *flags);
  command.add_option("--cost-model", flags->costModel, "xgb (the default) or lgb");
  command.add_option("-o,--output", flags->output, "The prior to write, for `tune --prior`")
      ->type_name("FILE")
      ->required();
  command.callback([flags] {
    ProgressBar bar;
    const CostModelStudy study = trainPriorOnRecords(
        {flags->database, flags->output, flags->costModel.value_or("xgb"), flags->seed.value_or(0)},
        bar.progress(stopOnInterrupt()));
    bar.clear();
    if (flags->json) {
      printJson(
          {{"trials", study.trials}, {"skipped_trials", study.skippedTrials}, {"output", flags->output}});
    } else {
      fmt::print("Trained on {} trials ({} skipped), and wrote {}.\n", study.trials, study.skippedTrials,
                 flags->output);
    }
  });
}

void addEvaluate(CLI::App& parent) {
  const auto flags = std::make_shared<EvaluateFlags>();
  EvaluationOptions& options = flags->options;
  CLI::App& command =
      addCommand(parent, "evaluate", "Test on a dataset, or on one run after training on another", *flags);
  command.add_option("--train-run", options.trainRun, "The run to learn from")->type_name("RUN");
  command.add_option("--train-trials", options.trainTrials,
                     "Learn from its first trials only; 0 tests the prior alone");
  command.add_option("--prior", flags->prior, "A file written by train-prior")->type_name("FILE");
  command.add_flag("--no-prior", flags->hasNoPrior, "Start from the estimate of cycles alone")
      ->excludes("--prior");
  command.add_option("--test-run", options.testRun, "The run to predict, less the schedules learned from")
      ->type_name("RUN");
  command.add_flag("--all-programs", flags->testsAll,
                   "Test lstm on all of a dataset, not on the held-out fifth");
  command.add_option("--cost-model-weights", flags->weights, "A file written by train")->type_name("FILE");
  command.add_option("--test-database", flags->testDatabase, "Where the test run is (default: DB)")
      ->type_name("FILE");
  command.add_option("--cost-model", flags->costModel,
                     fmt::format("{} (default: {}; on a dataset, all that learn)",
                                 fmt::join(costModelNames(), ", "), CostModelOptions().name));
  command.add_option("--loss", flags->loss, "squared (the default) or ranking");
  command.add_option("--cost-model-parameters", flags->parameters, "A file written by grid-search")
      ->type_name("FILE");
  command.callback([flags] { runEvaluate(*flags); });
}

}  // namespace

void addCostModelCommand(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("cost-model", "Train and test cost models");
  command.require_subcommand(1);
  addGridSearch(command);
  addTrainCommand(command);
  addTrainPrior(command);
  addEvaluate(command);
}

}  // namespace hone::cli
