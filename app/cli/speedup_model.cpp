#include "app/cli/speedup_model.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "app/cli/flags.h"
#include "app/cli/interrupt.h"
#include "app/cli/progress_bar.h"
#include "app/cli/report.h"

namespace hone::cli {
namespace {

struct TrainFlags {
  LstmTrainingOptions options;
  std::string dataset;
  std::string output;
  std::string weights;
  bool fineTunes = false;
  bool json = false;
};

Json jsonOf(const SpeedupAccuracy& accuracy) {
  const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json bands = Json::array();
  for (const SpeedupBand& band : accuracy.bands) {
    bands.push_back(
        {{"from", band.low}, {"below", band.high}, {"samples", band.samples}, {"mape", band.mape}});
  }
  return {{"samples", accuracy.samples},
          {"mape", accuracy.mape},
          {"pearson", number(accuracy.pearson)},
          {"spearman", number(accuracy.spearman)},
          {"program_spearman", number(accuracy.programSpearman)},
          {"by_speedup", bands}};
}

std::vector<std::string> rowOf(const std::string& name, const SpeedupAccuracy& accuracy) {
  std::vector<std::string> row{name, fmt::to_string(accuracy.samples),
                               fmt::format("{:.1f}%", 100 * accuracy.mape)};
  for (const std::optional<double>& figure :
       {accuracy.pearson, accuracy.spearman, accuracy.programSpearman}) {
    row.push_back(figure ? fmt::format("{:.3f}", *figure) : "-");
  }
  return row;
}

void printStudy(const SpeedupStudy& study, bool asJson) {
  Json json = {{"train_samples", study.trainingSamples},
               {"noise", study.noise ? jsonOf(*study.noise) : Json()},
               {"curve", Json::array()}};
  Table rows = {{"Cost model", "Samples", "MAPE", "Pearson", "Spearman", "Spearman in a program"}};
  for (const SpeedupResult& result : study.results) {
    json["cost_models"][result.costModel] = jsonOf(result.accuracy);
    rows.push_back(rowOf(result.costModel, result.accuracy));
  }
  for (const EpochErrors& epoch : study.curve) {
    json["curve"].push_back({{"training_mape", epoch.training}, {"held_out_mape", epoch.heldOut}});
  }
  if (study.noise) {
    rows.push_back(rowOf("timed again", *study.noise));
  }
  asJson ? printJson(json) : printTable(rows);
}

void runTrain(const TrainFlags& flags) {
  LstmTrainingOptions options = flags.options;
  options.dataset = flags.dataset;
  options.output = flags.output;
  if (flags.fineTunes || !flags.weights.empty()) {
    options.start = flags.weights;
  }
  ProgressBar bar;
  const SpeedupStudy study = trainLstm(options, bar.progress(stopOnInterrupt()));
  bar.clear();
  printStudy(study, flags.json);
  if (!flags.json) {
    fmt::print("\nLearned from {} samples, and wrote {}, for `hone tune --cost-model-weights`.\n",
               study.trainingSamples, flags.output);
  }
}

}  // namespace

void addTrainCommand(CLI::App& parent) {
  const auto flags = std::make_shared<TrainFlags>();
  CLI::App& command = *parent.add_subcommand("train", "Train the LSTM model on a dataset");
  command.add_option("DB", flags->dataset, "A dataset written by `hone dataset`")
      ->type_name("FILE")
      ->required();
  command.add_option("-o,--output", flags->output, "The weights to write")->type_name("FILE")->required();
  command.add_flag("--fine-tune", flags->fineTunes, "Start from the weights that come with Hone");
  command.add_option("--cost-model-weights", flags->weights, "Fine-tune these weights")->type_name("FILE");
  command.add_option("--epochs", flags->options.epochs,
                     fmt::format("Passes over the samples (default: {})", flags->options.epochs));
  command.add_option("--seed", flags->options.seed, "Seeds the first weights and the batches (default: 0)");
  addJsonFlag(command, flags->json);
  command.callback([flags] { runTrain(*flags); });
}

void evaluateOnDataset(const SpeedupTestOptions& options, bool asJson) {
  ProgressBar bar;
  const SpeedupStudy study = testSpeedupModels(options, bar.progress(stopOnInterrupt()));
  bar.clear();
  printStudy(study, asJson);
}

}  // namespace hone::cli
