#include "driver/tune/tune.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "app/cli/interrupt.h"
#include "app/cli/progress_bar.h"
#include "app/cli/reading_report.h"
#include "app/cli/tune_flags.h"
#include "driver/compile/recorded_choices.h"
#include "driver/model/choices.h"

namespace hone::cli {
namespace {

std::string statusOf(const TrialEvent& event) {
  std::string status = fmt::format("trial {}, {:.0f} s", event.trial, event.elapsedSeconds);
  if (event.modelSeconds && event.modelGflops) {
    status += fmt::format(" | kernels alone {:.3f} ms, {:.1f} GFLOPS", *event.modelSeconds * 1e3,
                          *event.modelGflops);
  }
  return status + (event.isMachineBusy
                       ? " | the machine is busy"
                       : fmt::format(" | {} {:.1f} GFLOPS", event.taskRow.name, event.taskBestGflops));
}

void listTasks(const Model& model, bool asJson) {
  Json list = Json::array();
  Table table = {{"Task", "Name", "Uses", "MFLOP"}};
  for (const Task& task : model.tasks) {
    table.push_back({fmt::to_string(list.size()), task.name, fmt::to_string(task.nodes.size()),
                     fmt::format("{:.3f}", task.flops / 1e6)});
    list.push_back(
        {{"task", list.size()}, {"name", task.name}, {"uses", task.nodes.size()}, {"flops", task.flops}});
  }
  asJson ? printJson(list) : printTable(table);
}

Json toJson(const TuneReport& report, const std::string& database, bool stopped) {
  const bool isPredicted = report.predictions > 0;
  Json model;
  if (report.model) {
    model = {{"default_ms", report.model->defaultSeconds * 1e3},
             {"graph_ms", report.model->graphSeconds * 1e3},
             {"tuned_ms", report.model->tunedSeconds * 1e3},
             {"relative_error", report.model->relativeError},
             {"withdrawn_records", report.model->withdrawn}};
  }
  return {{"database", database},
          {"run", report.run},
          {"trials", report.trials},
          {"failed_trials", report.failedTrials},
          {"predicted_records", report.predictions},
          {"seconds", report.seconds},
          {"stopped", stopped},
          {"default_ms", isPredicted ? Json() : Json(report.defaultSeconds * 1e3)},
          {"tuned_ms", isPredicted ? Json() : Json(report.tunedSeconds * 1e3)},
          {"predicted_speedup", isPredicted ? Json(report.defaultSeconds / report.tunedSeconds) : Json()},
          {"choice_trials", report.choiceTrials},
          {"choices", report.choices},
          {"stopped_by_itself", report.stoppedByItself},
          {"expected_gain", report.trials > 0 ? Json(report.prospects.expectedShare) : Json()},
          {"largest_gain", report.prospects.largestShare ? Json(*report.prospects.largestShare) : Json()},
          {"timings", report.timings},
          {"disturbed_timings", report.disturbedTimings},
          {"model", model}};
}

void printAsText(const TuneReport& report, const std::string& database, bool stopped) {
  if (report.predictions > 0) {
    fmt::print(
        "Run {} chose schedules for {} tasks in {:.1f} s, and measured nothing. They are predicted to be "
        "{:.2f}x as "
        "fast as the default schedules. Its records are in {}.\n",
        report.run, report.predictions, report.seconds, report.defaultSeconds / report.tunedSeconds,
        database);
    return;
  }
  fmt::print("Run {} {} after {} trials ({} failed) in {:.1f} s. Its records are in {}.\n", report.run,
             stopped ? "stopped" : "finished", report.trials, report.failedTrials, report.seconds, database);
  if (const std::optional<ModelTiming>& model = report.model) {
    fmt::print("The whole model takes {:.3f} ms untuned and {:.3f} ms tuned ({:.2f}x).\n",
               model->defaultSeconds * 1e3, model->tunedSeconds * 1e3,
               model->defaultSeconds / model->tunedSeconds);
  } else if (report.tunedSeconds > 0) {
    fmt::print(
        "The whole model was not timed. Alone, the measured kernels take {:.3f} ms with default schedules "
        "and {:.3f} ms tuned ({:.2f}x).\n",
        report.defaultSeconds * 1e3, report.tunedSeconds * 1e3, report.defaultSeconds / report.tunedSeconds);
  }
  if (report.model && !report.choices.empty()) {
    fmt::print("Other answers at {} of the graph's sites give {:.2f}x of that, and the schedules {:.2f}x.\n",
               report.choices.size(), report.model->defaultSeconds / report.model->graphSeconds,
               report.model->graphSeconds / report.model->tunedSeconds);
  }
  if (const Prospects& left = report.prospects;
      left.largestShare && !stopped && std::isfinite(left.expectedShare)) {
    fmt::print(
        "{}One more round for each kernel might gain {:.1f}%, and the machine's limits leave {:.0f}% at "
        "most.\n",
        report.stoppedByItself ? "It stopped because little is left. " : "", 100 * left.expectedShare,
        100 * *left.largestShare);
  }
  if (report.model && report.model->withdrawn > 0) {
    fmt::print("Records that did not hold up inside the model, and were withdrawn: {}.\n",
               report.model->withdrawn);
  }
  if (stopped) {
    fmt::print("Add --resume to continue it.\n");
  }
}

void warnOfOtherRunsChoices(const Model& model, const TuneOptions& options, const TuneReport& report) {
  const auto answersOf = [&](std::optional<int64_t> run) {
    const CompileOptions compiling{
        .target = options.target, .tuningRecords = options.database, .threads = options.threads, .run = run};
    return changedAnswersOf(withRecordedChoices(model, answersIn(choiceRecordsFor(compiling))));
  };
  if (report.trials > 0 && report.run > 1 && answersOf(std::nullopt) != answersOf(report.run)) {
    fmt::print(stderr,
               "hone: other runs' graph choices give `compile` other kernels than these. Give it --run {} "
               "for this run's graph, or tune with --tuning-records to build on theirs.\n",
               report.run);
  }
}

void runTune(const TuneFlags& flags) {
  const std::stop_token stop = stopOnInterrupt();
  flags.checkFiles();
  ProgressBar bar;
  Model model = flags.open(bar.progress(stop));
  const Lowering lowering = flags.quantize.apply(model, flags.settings.compileOptions(), bar.progress(stop));
  if (!flags.json && !flags.listsTasks()) {
    bar.clear();
    printLowering(lowering);
  }
  if (flags.listsTasks()) {
    bar.clear();
    listTasks(model, flags.json);
    return;
  }
  const TuneOptions options = flags.optionsFor(model);
  bool hasNewTrials = false;
  const auto showTrial = [&](const TrialEvent& event) {
    hasNewTrials = true;
    bar.show(statusOf(event), event.fraction);
  };
  const auto showStage = [&](TuneStage stage) {
    if (stage != TuneStage::Kernels) {
      stage == TuneStage::Graph ? bar.show("timing graph choices", 0) : bar.show("timing the whole model", 1);
    }
  };
  const auto showHeat = [&](std::span<const ChoiceTrialRow> /*trials*/, double done) {
    hasNewTrials = true;
    bar.show("timing graph choices", done);
  };
  const TuneReport report =
      tune(model, options,
           {.onStage = showStage,
            .onHeat = showHeat,
            .onTrial = showTrial,
            .onPrediction = [&](const std::string& task, double done) { bar.show(task, done); }},
           stop);
  bar.clear();

  if (flags.json) {
    printJson(withHowItWasRead(toJson(report, flags.output, stop.stop_requested()), model));
  } else {
    printPlannedSizes(model);
    printAsText(report, flags.output, stop.stop_requested());
  }
  warnOfOtherRunsChoices(model, options, report);
  if (report.wasMachineBusy()) {
    fmt::print(stderr,
               "hone: warning: other programs disturbed {} of {} timings, which were taken again; tune on an "
               "idle machine for the best result\n",
               report.disturbedTimings, report.timings);
  }
  if (options.resume && !options.predictsOnly && !hasNewTrials && !stop.stop_requested()) {
    fmt::print(
        stderr,
        "The run had no trials left. --trials and --time count from its start; raise them to go on.\n");
  }
}

}  // namespace

void addTuneCommand(CLI::App& app) {
  const auto flags = std::make_shared<TuneFlags>();
  CLI::App& command = *app.add_subcommand("tune", "Search for fast schedules and record them");
  flags->addTo(command);
  command.callback([flags] { runTune(*flags); });
}

}  // namespace hone::cli
