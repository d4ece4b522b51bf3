#include "app/cli/tune_flags.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "app/cli/field_flags.h"
#include "app/cli/interrupt.h"
#include "codegen/targets.h"
#include "driver/project/input_files.h"
#include "driver/tune/stored_options.h"
#include "driver/tune/task_list.h"
#include "measure/remote/device.h"
#include "store/schema.h"
#include "support/error.h"
#include "support/files.h"

namespace hone::cli {
namespace {

// "TASK=FILE", or "FILE" where there is only one task to mean.
void addTemplate(TuneOptions& options, const Model& model, const std::string& flag) {
  const size_t equals = flag.find('=');
  const bool namesTask = equals != std::string::npos && !std::filesystem::exists(flag);
  std::vector<std::string> tasks = namesTask ? parseTaskList(model, flag.substr(0, equals)) : options.tasks;
  if (tasks.empty() && model.tasks.size() == 1) {
    tasks = {model.tasks.front().name};
  }
  if (tasks.empty()) {
    throw UserError("say which task the template is for: --template TASK={}", flag);
  }
  const std::string text = readFile(namesTask ? flag.substr(equals + 1) : flag);
  for (const std::string& task : tasks) {
    options.templates[task] = text;
  }
}

}  // namespace

void TuneFlags::addTo(CLI::App& command) {
  parsed = &command;
  settings.addModelFlags(command);
  command.add_option("-o,--output", output, "The database to create or add to")->type_name("DB");
  addTargetFlag(command, settings.given.target);
  CLI::Option* resuming =
      command.add_flag("--resume", resume, "Continue this model's latest run in the output database");
  command.add_option("--run", run, "Resume this run")->type_name("ID")->needs(resuming);

  for (Field field : fieldsOf(given)) {
    if (field.name == "trials") {
      field.range.least = 0;  // With the LSTM, that asks for no measuring.
    }
    addFlag(command, field);
  }
  command.add_option("--template", templates, "Fill this schedule's open factors; may be repeated")
      ->type_name("[TASK=]FILE")
      ->allow_extra_args(false)
      ->group("Search");
  addJsonFlag(command, json);

  quantize.addTo(command);
  // An untuned time says little, is this machine's and not a runner's, and could differ at --resume.
  command.remove_option(command.get_option("--no-layer-timing"));
  quantize.options.timesLayers = false;
}

bool TuneFlags::listsTasks() const { return given.tasks == std::vector<std::string>{"list"}; }

void TuneFlags::checkFiles() const {
  if (output.empty() && !listsTasks()) {
    throw UserError("--output is required: name the database with -o DB");
  }
  InputFiles inputs =
      inputFilesOf(settings.project(), {settings.quantization, quantize.options.calibration,
                                        given.costModelParameters, given.costModelWeights, given.prior});
  requireNotAnInput(output, inputs);
  inputs.insert(inputs.end(), {output, given.tuningRecords});
  quantize.checkFiles(inputs);
  if (!listsTasks()) {
    requireWritableRecords(output);
  }
}

Model TuneFlags::open(const Progress& progress) const {
  ProjectFlags starting = settings;
  starting.given.tuningRecords = given.tuningRecords;
  starting.given.threads = given.threads;
  return starting.open(progress);
}

TuneOptions TuneFlags::optionsFor(const Model& opened) const {
  TuneOptions options = resume ? optionsToResume(opened, output, run) : TuneOptions{.database = output};
  const int storedThreads = options.threads;
  // A new limit replaces both of a resumed run's, one of which may be spent.
  if (given.budget.trials || given.budget.seconds) {
    options.budget.trials.reset();
    options.budget.seconds.reset();
  }
  // Other flags imply a cost model, unless --cost-model names one.
  if (!given.costModelParameters.empty()) {
    options.costModel = readCostModelOptions(given.costModelParameters).name;
  }
  if (!given.costModelWeights.empty() || given.predictsOnly) {
    options.costModel = "lstm";
  }
  TuneOptions flags = given;
  takeGivenFlags(*parsed, fieldsOf(flags), fieldsOf(options));

  options.threads = options.threads == 0 ? storedThreads : options.threads;
  const bool namesTarget = isGiven(*parsed, "--target") && !settings.given.target.empty();
  if (!resume && !namesTarget && !given.measuring.runners.empty()) {
    options.target = probeDevice(given.measuring.runners[0], [stop = stopOnInterrupt()] {
                       return stop.stop_requested();
                     }).target;
  } else if (!resume || namesTarget) {
    options.target = resolveTarget(settings.given.target);
  }
  if (!given.tasks.empty()) {
    options.tasks = parseTaskList(opened, fmt::to_string(fmt::join(given.tasks, ",")));
  }
  for (const std::string& flag : templates) {
    addTemplate(options, opened, flag);
  }
  if (given.predictsOnly || (given.budget.trials == 0 && options.costModel == "lstm")) {
    options.predictsOnly = true;
    options.budget.trials.reset();
  }
  return options;
}

}  // namespace hone::cli
