#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "app/cli/flags.h"
#include "app/cli/interrupt.h"
#include "app/cli/progress_bar.h"
#include "app/cli/report.h"
#include "app/cli/schedule_report.h"

namespace hone::cli {
namespace {

struct CompileFlags {
  ModelFlags model;
  ScheduleFlags schedules;
  std::string output;
  std::string prefix = CompileOptions().prefix;
  bool json = false;
};

void runCompile(const CompileFlags& flags) {
  refuseToOverwrite(flags.model.file, flags.output);
  refuseToOverwrite(flags.schedules.tuningRecords, flags.output);
  CompileOptions options = flags.schedules.options();
  options.prefix = flags.prefix;

  const Stopwatch stopwatch;
  ProgressBar bar;
  const Progress progress = bar.progress(stopOnInterrupt());
  const Model model = flags.model.open(progress);
  const CompileReport report = compile(model, options, flags.output, progress);
  bar.clear();

  if (!options.tuningRecords.empty() && report.tunedKernels == 0) {
    fmt::print(stderr, "hone: warning: {} has no records for this model's kernels on {}\n",
               options.tuningRecords.string(), options.target.name());
  }
  if (flags.json) {
    printJson({{"library", report.library.string()},
               {"header", report.header.string()},
               {"target", options.target.name()},
               {"kernels", report.kernels},
               {"tuned_kernels", report.tunedKernels},
               {"schedules", describeSchedules(model, report.schedules)},
               {"library_bytes", report.libraryBytes},
               {"arena_bytes", report.arenaBytes},
               {"seconds", stopwatch.seconds()}});
    return;
  }
  fmt::print("Wrote {} ({:.1f} MB) and {} in {:.1f} s.\n", report.library.string(), report.libraryBytes / 1e6,
             report.header.string(), stopwatch.seconds());
  fmt::print("Target {}; {} of {} kernels tuned; {:.1f} MB of working memory.\n", options.target.name(),
             report.tunedKernels, report.kernels, report.arenaBytes / 1e6);
  if (!options.tuningRecords.empty() || !options.schedules.empty()) {
    printSchedules(model, report.schedules, options.threads);
  }
}

}  // namespace

void addCompileCommand(CLI::App& app) {
  const auto flags = std::make_shared<CompileFlags>();
  CLI::App& command = *app.add_subcommand("compile", "Compile a model to a shared library and its C header");
  flags->model.addTo(command);
  command.add_option("-o,--output", flags->output, "The library to write")->type_name("LIB.so")->required();
  flags->schedules.addTo(command);
  command.add_option("--prefix", flags->prefix, "Replaces `hone` in the library's function names");
  addJsonFlag(command, flags->json);
  command.callback([flags] { runCompile(*flags); });
}

}  // namespace hone::cli
