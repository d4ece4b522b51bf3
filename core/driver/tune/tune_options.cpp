#include "driver/tune/tune_options.h"

#include "cost/cost_model.h"
#include "driver/options/shared_fields.h"
#include "search/strategy.h"

namespace hone {
namespace {

using InRun = Field::InRun;

constexpr Field::Range kRunCounts{.least = 1, .most = 100'000};

// A new cost model or search is offered by its name, until it has a label here.
std::vector<Field::Choice> choicesOf(const std::vector<std::string>& names,
                                     const std::map<std::string_view, const char*>& labels) {
  std::vector<Field::Choice> choices;
  for (const std::string& name : names) {
    choices.push_back({name, labels.contains(name) ? labels.at(name) : nullptr});
  }
  return choices;
}

template <typename Enum>
Field::Choice choice(Enum value, const char* label) {
  return {std::string(nameOf(value)), label};
}

Fields runFields(TuneOptions& options) {
  return {
      {.name = "run_name",
       .member = &options.name,
       .flag = "--name",
       .valueName = "TEXT",
       .help = Field::tr("A name to show in the list of runs"),
       .label = Field::tr("Name"),
       .inRun = InRun::Apart},
      threadsField(options.threads, Field::tr("Tune for the number of threads that the library will run on")),
      {.name = "earlier_records",
       .member = &options.tuningRecords,
       .flag = "--tuning-records",
       .valueName = "DB",
       .help = Field::tr("Start from these records. Without them, a run takes nothing from others"),
       .label = Field::tr("Start from"),
       .unset = Field::tr("Nothing"),
       .fileFilter = Field::tr("Tuning records (*.db)")},
  };
}

Fields scopeFields(TuneOptions& options) {
  return {
      librarySizeField(options.maxLibraryBytes),
      {.name = "tasks",
       .member = &options.tasks,
       .flag = "--tasks",
       .valueName = "LIST",
       .help = "Tune only these, as in 0,3-5,conv_relu; `list` names them"},
  };
}

Fields searchFields(TuneOptions& options) {
  return {
      {.name = "search",
       .member = &options.search,
       .flag = "--search",
       .help = Field::tr("How schedules are proposed. Random search is the baseline"),
       .label = Field::tr("Search"),
       .choices = choicesOf(strategyNames(), {{"evolution", Field::tr("Evolution")},
                                              {"beam", Field::tr("Beam, by the model")},
                                              {"beam-execution", Field::tr("Beam, by execution")},
                                              {"mcts", Field::tr("Monte Carlo tree")},
                                              {"polyhedral", Field::tr("Polyhedral (isl)")},
                                              {"random", Field::tr("Random")}}),
       .inRun = InRun::Apart},
      {.name = "search_graph",
       .member = &options.searchesGraph,
       .flag = "--no-graph-search",
       .help = Field::tr("Time the other answers to the passes' choices, before the schedules"),
       .label = Field::tr("Search the graph's choices too")},
      {.name = "seed",
       .member = &options.seed,
       .flag = "--seed",
       .valueName = "N",
       .help = Field::tr("Seeds the search and the cost model"),
       .label = Field::tr("Seed"),
       .inRun = InRun::Apart},
      {.name = "cost_model",
       .member = &options.costModel,
       .flag = "--cost-model",
       .help = Field::tr("Learns from the trials which schedules are worth timing"),
       .label = Field::tr("Cost model"),
       .choices = choicesOf(costModelNames(), {{"xgb", Field::tr("XGBoost (xgb)")},
                                               {"lgb", Field::tr("LightGBM (lgb)")},
                                               {"lstm", Field::tr("LSTM (lstm)")},
                                               {"random", Field::tr("Random scores")}}),
       .inRun = InRun::Apart},
      {.name = "cost_model_parameters",
       .member = &options.costModelParameters,
       .flag = "--cost-model-parameters",
       .valueName = "FILE",
       .help = Field::tr("A file written by hone cost-model grid-search"),
       .label = Field::tr("Parameters"),
       .unset = Field::tr("Built in"),
       .fileFilter = Field::tr("Parameters (*.json)"),
       .inRun = InRun::Apart},
      {.name = "cost_model_weights",
       .member = &options.costModelWeights,
       .flag = "--cost-model-weights",
       .valueName = "FILE",
       .help = Field::tr("For the LSTM: a file that training or fine-tuning wrote"),
       .label = Field::tr("Weights"),
       .unset = Field::tr("Built in"),
       .fileFilter = Field::tr("Weights (*.weights)")},
      {.name = "use_prior",
       .member = &options.usesPrior,
       .flag = "--no-prior",
       .help = Field::tr("Start XGBoost or LightGBM from trees that were trained on many kernels"),
       .label = Field::tr("Start from a prior")},
      {.name = "prior",
       .member = &options.prior,
       .flag = "--prior",
       .valueName = "FILE",
       .help = Field::tr("A file written by hone cost-model train-prior"),
       .label = Field::tr("Prior"),
       .unset = Field::tr("Built in"),
       .fileFilter = Field::tr("Priors (*.json)")},
      {.name = "loss",
       .member = &options.loss,
       .flag = "--loss",
       .help =
           Field::tr("What the cost model's training minimises. The built-in parameters have squared error"),
       .label = Field::tr("Loss"),
       .unset = Field::tr("As in the parameters"),
       .choices = {choice(Loss::Squared, Field::tr("Squared error")),
                   choice(Loss::Ranking, Field::tr("Ranking"))}},
  };
}

Fields measuringFields(TuneOptions& options) {
  return {
      // A run never stores the commands, which a database from elsewhere could then have run.
      {.name = "runners",
       .member = &options.measuring.runners,
       .flag = "--runner",
       .valueName = "COMMAND",
       .help = "Measure on the hone-runner that this starts",
       .inRun = InRun::Apart},
      {.name = "number",
       .member = &options.measuring.number,
       .flag = "--number",
       .valueName = "N",
       .help =
           Field::tr("Runs of a kernel that are averaged into one sample. Automatic is enough for 0.2 ms"),
       .label = Field::tr("Number"),
       .unset = Field::tr("Automatic"),
       .range = kRunCounts},
      {.name = "repeat",
       .member = &options.measuring.repeat,
       .flag = "--repeat",
       .valueName = "N",
       .help = Field::tr("Samples of each trial. Automatic is 1 to 9, with more for a promising trial"),
       .label = Field::tr("Repeats"),
       .unset = Field::tr("Automatic"),
       .range = kRunCounts},
      {.name = "timeout",
       .member = &options.measuring.timeoutSeconds,
       .flag = "--timeout",
       .valueName = "SECONDS",
       .help = Field::tr("Seconds allowed for building a trial, and for one run of it"),
       .label = Field::tr("Time-out"),
       .unset = Field::tr("Automatic"),
       .range = Field::kPositive,
       .decimals = 1,
       .inRun = InRun::Changeable},
      {.name = "cache_state",
       .member = &options.measuring.cache,
       .flag = "--cache-state",
       .help = Field::tr("What a timed run finds in the caches"),
       .label = Field::tr("Caches"),
       .choices = {choice(CacheState::Model, Field::tr("As in the model")),
                   choice(CacheState::Warm, Field::tr("Warm")), choice(CacheState::Cold, Field::tr("Cold"))}},
      {.name = "no_measure",
       .member = &options.predictsOnly,
       .flag = "--no-measure",
       .help = Field::tr("The LSTM alone chooses. Measured records outrank its predictions"),
       .label = Field::tr("Predict, and measure nothing")},
      {.name = "time_model",
       .member = &options.timeModel,
       .flag = "--no-model-timing",
       .help = Field::tr("End by timing the whole model, with and without the records"),
       .label = Field::tr("Time the whole model at the end"),
       .inRun = InRun::Changeable},
  };
}

}  // namespace

Fields fieldsOf(TuneOptions& options) {
  return joined({runFields(options),
                 inGroup("Limits", joined({fieldsOf(options.budget), scopeFields(options)})),
                 inGroup("Search", searchFields(options)), inGroup("Measuring", measuringFields(options))});
}

}  // namespace hone
