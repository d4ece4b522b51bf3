#include "driver/tune/stored_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "codegen/targets.h"
#include "driver/compile/recorded_choices.h"
#include "driver/options/field.h"
#include "driver/tune/task_list.h"
#include "driver/tune/tuning_tasks.h"
#include "kernel/text.h"
#include "store/records.h"
#include "store/run_target.h"
#include "support/error.h"

namespace hone {
namespace {

using InRun = Field::InRun;

constexpr std::string_view kTemplatePrefix = "template ";
constexpr const char* kParametersOption = "cost-model-parameters";

// Stored options go by their flags' names, without the hyphens in front.
std::string keyOf(const Field& field) { return std::string(field.flag.substr(2)); }

bool isSwitch(const Field& field) { return field.member.kind == FieldMember::Kind::Switch; }

std::map<std::string, std::string> fixedPartOf(const RunSettings& run) {
  std::map<std::string, std::string> fixed = run.options;
  fixed.erase(kFullTargetOption);
  for (TuneOptions any; const Field& field : fieldsOf(any)) {
    if (field.inRun == InRun::Changeable) {
      fixed.erase(keyOf(field));
    }
  }
  fixed.insert({{"target", run.target},
                {"threads", fmt::to_string(run.threads)},
                {"cost-model", run.costModel},
                {"search", run.search},
                {"seed", fmt::to_string(run.seed)}});
  return fixed;
}

RunSummary latestRunOf(const Model& model, const TuningRecords& records) {
  std::set<std::string> kernels;
  for (const Task& task : model.tasks) {
    kernels.insert(toText(*task.kernel));
  }
  const std::string graph = graphFingerprintOf(model);
  const auto isOwn = [&](const RunSummary& run) {
    const std::vector<TaskRow> tasks = records.tasks(run.id);
    // A run that ended among its graph choices has no tasks yet.
    return run.graph == graph ||
           ((run.graph.empty() || !tasks.empty()) &&
            std::ranges::all_of(tasks, [&](const TaskRow& task) { return kernels.contains(task.kernel); }));
  };
  std::vector<RunSummary> runs = records.runs();
  while (!runs.empty() && !isOwn(runs.back())) {
    runs.pop_back();
  }
  if (runs.empty()) {
    throw UserError("the database has no run of this model, with these shapes, to resume");
  }
  return runs.back();
}

}  // namespace

CostModelOptions costModelOptionsOf(const TuneOptions& options, const std::optional<RunSummary>& resumed) {
  CostModelOptions chosen;
  if (!options.costModelParameters.empty()) {
    chosen = readCostModelOptions(options.costModelParameters);
  } else if (resumed && resumed->options.contains(kParametersOption)) {
    chosen = parseCostModelOptions(resumed->options.at(kParametersOption));
  }
  chosen.name = options.costModel;
  chosen.seed = options.seed;
  chosen.weights = options.costModelWeights;
  chosen.vectorBytes = options.target.vectorBytes;
  chosen.usesPrior =
      options.usesPrior && (!options.target.hasGpu() || !options.prior.empty());  // Ours knows only CPUs.
  chosen.prior = options.prior;
  chosen.loss = options.loss.value_or(chosen.loss);
  return chosen;
}

RunSettings settingsOf(const Model& model, TuneOptions options, const CostModelOptions& costModel) {
  RunSettings settings{.model = model.file.string(),
                       .target = options.target.name(),
                       .threads = options.threads,
                       .costModel = options.costModel,
                       .search = options.search,
                       .seed = options.seed,
                       .name = options.name,
                       .graph = graphFingerprintOf(model)};
  // Runs that train alike are stored alike, whether a flag or a file chose their loss.
  options.loss = costModel.loss == Loss::Squared ? std::nullopt : std::optional(costModel.loss);
  for (const Field& field : changedFieldsOf(options)) {
    if (field.inRun != InRun::Apart) {
      settings.options[keyOf(field)] = isSwitch(field) ? "true" : field.text();
    }
  }
  if (fullNameOf(options.target) != settings.target) {
    settings.options[kFullTargetOption] = fullNameOf(options.target);
  }
  if (costModel.parameters != TreeParameters()) {
    // With no seed, so that runs that differ only by theirs are still grouped.
    settings.options[kParametersOption] =
        toJsonText({.name = costModel.name, .parameters = costModel.parameters});
  }
  if (!options.measuring.runnerCpu.empty()) {
    settings.options["runner"] = options.measuring.runnerCpu;
  }
  for (const auto& [task, text] : options.templates) {
    settings.options[std::string(kTemplatePrefix) + task] = text;
  }
  return settings;
}

void requireSameRun(const RunSummary& resumed, const RunSettings& settings) {
  std::vector<std::pair<std::string, std::string>> differences;
  std::ranges::set_symmetric_difference(fixedPartOf(resumed), fixedPartOf(settings),
                                        std::back_inserter(differences));
  if (!differences.empty()) {
    throw UserError(
        "run {} began with another --{}. Only its limits can change; to change more, start a new run from "
        "its records with --tuning-records",
        resumed.id, differences.front().first);
  }
}

Model withChoicesOfRun(const Model& model, std::span<const ChoiceTrialRow> trials) {
  ChoiceOverrides answers;
  std::ranges::for_each(trials, [&](const ChoiceTrialRow& trial) { noteOutcome(trial, answers); });
  return withRecordedChoices(model, answers);
}

TuneOptions optionsToResume(const Model& model, const std::filesystem::path& database,
                            std::optional<int64_t> run) {
  const TuningRecords records(database);
  const RunSummary stored = run ? records.run(*run) : latestRunOf(model, records);
  TuneOptions options{.target = resolveTarget(fullTargetOf(stored)),
                      .database = database,
                      .threads = stored.threads,
                      .costModel = stored.costModel,
                      .search = stored.search,
                      .seed = stored.seed,
                      .name = stored.name,
                      .resume = stored.id};
  for (const Field& field : fieldsOf(options)) {
    const auto text = stored.options.find(keyOf(field));
    if (field.inRun == InRun::Apart || text == stored.options.end()) {
      continue;
    }
    try {
      field.setValue(isSwitch(field) ? FieldValue(!field.value().get<bool>()) : field.valueOf(text->second));
    } catch (const UserError& error) {
      throw UserError("run {} of '{}' has a wrong {}: {}", stored.id, database.string(), field.flag,
                      error.what());
    }
  }
  if (!options.tasks.empty()) {
    options.tasks =
        parseTaskList(withChoicesOfRun(model, records.choiceTrials(stored.id)), options.tasks.front());
  }
  for (const auto& [flag, value] : stored.options) {
    if (flag.starts_with(kTemplatePrefix)) {
      options.templates[flag.substr(kTemplatePrefix.size())] = value;
    }
  }
  return options;
}

}  // namespace hone
