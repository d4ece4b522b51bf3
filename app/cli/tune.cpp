#include "driver/tune.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "app/cli/flags.h"
#include "app/cli/interrupt.h"
#include "app/cli/progress_bar.h"
#include "app/cli/report.h"
#include "codegen/targets.h"

namespace hone::cli {
namespace {

struct TuneFlags {
  ModelFlags model;
  TuneOptions options;
  std::string output;
  std::string target;
  bool json = false;
};

std::string statusOf(const TrialEvent& event, const Model& model) {
  std::string status = fmt::format("trial {}, {:.0f} s", event.trial, event.elapsedSeconds);
  if (event.modelSeconds && event.modelGflops) {
    status += fmt::format(" | model {:.3f} ms, {:.1f} GFLOPS", *event.modelSeconds * 1e3, *event.modelGflops);
  }
  return status + fmt::format(" | {} {:.1f} GFLOPS", model.tasks[event.task].name, event.taskBestGflops);
}

void runTune(const TuneFlags& flags) {
  refuseToOverwrite(flags.model.file, flags.output);
  TuneOptions options = flags.options;
  options.target = resolveTarget(flags.target);
  options.database = flags.output;

  const std::stop_token stop = stopOnInterrupt();
  ProgressBar bar;
  const Model model = flags.model.open(bar.progress(stop));
  const auto showTrial = [&](const TrialEvent& event) { bar.show(statusOf(event, model), event.fraction); };
  const TuneReport report = tune(model, options, {.onTrial = showTrial}, stop);
  bar.clear();

  if (flags.json) {
    printJson({{"database", flags.output},
               {"run", report.run},
               {"trials", report.trials},
               {"failed_trials", report.failedTrials},
               {"seconds", report.seconds},
               {"stopped", stop.stop_requested()},
               {"default_ms", report.defaultSeconds * 1e3},
               {"tuned_ms", report.tunedSeconds * 1e3}});
    return;
  }
  fmt::print("Run {} {} after {} trials ({} failed) in {:.1f} s. Its records are in {}.\n", report.run,
             stop.stop_requested() ? "stopped" : "finished", report.trials, report.failedTrials,
             report.seconds, flags.output);
  if (report.tunedSeconds > 0) {
    fmt::print("The measured kernels take {:.3f} ms with default schedules and {:.3f} ms tuned ({:.2f}x).\n",
               report.defaultSeconds * 1e3, report.tunedSeconds * 1e3,
               report.defaultSeconds / report.tunedSeconds);
  }
}

}  // namespace

void addTuneCommand(CLI::App& app) {
  const auto flags = std::make_shared<TuneFlags>();
  TuneOptions& options = flags->options;
  CLI::App& command =
      *app.add_subcommand("tune", "Search for fast schedules on this machine and record them");
  flags->model.addTo(command);
  command.add_option("-o,--output", flags->output, "The database to create or add to")
      ->type_name("DB")
      ->required();
  command.add_option("--trials", options.trials, "Stop after this many trials, across the model");
  command.add_option("--time", options.seconds, "Stop after this long (default: 300, without --trials)")
      ->type_name("SECONDS");
  command.add_option("--cost-model", options.costModel, "xgb (the default) or lgb");
  command.add_option("--search", options.search, "evolution (the default) or random");
  command.add_option("--seed", options.seed, "Seeds the search (default: 0)");
  addThreadsFlag(command, options.threads, "Time kernels on this many threads");
  addTargetFlag(command, flags->target);
  addJsonFlag(command, flags->json);
  command.callback([flags] { runTune(*flags); });
}

}  // namespace hone::cli
