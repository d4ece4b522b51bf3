#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "app/cli/export_report.h"
#include "app/cli/field_flags.h"
#include "app/cli/flags.h"
#include "app/cli/interrupt.h"
#include "app/cli/progress_bar.h"
#include "app/cli/quantize_flags.h"
#include "app/cli/reading_report.h"
#include "app/cli/report.h"
#include "app/cli/schedule_report.h"
#include "codegen/targets.h"
#include "driver/model/choices.h"
#include "driver/project/input_files.h"
#include "driver/project/project_file.h"
#include "support/error.h"
#include "support/extension.h"
#include "support/files.h"

namespace hone::cli {
namespace {

struct CompileFlags {
  ProjectFlags settings;
  QuantizeFlags quantize;
  std::string project;
  std::string output;
  ExportOptions extras;
  bool json = false;
};

Project projectOf(const CompileFlags& flags) {
  const Project& given = flags.settings.given;
  if (!flags.project.empty()) {
    Project project = readProject(flags.project);
    if (!given.library.soname.empty()) {
      project.library.soname = given.library.soname;
    }
    // Samples that give only data are not needed to write the same library.
    std::erase_if(project.opening.samples, [&](const std::filesystem::path& file) {
      std::error_code absent;
      return !project.opening.plansForSamples && !std::filesystem::exists(file, absent);
    });
    return project;
  }
  if (given.model.empty()) {
    throw UserError("give a MODEL, or a project with --project");
  }
  if (hasExtension(given.model, kProjectExtension)) {
    throw UserError("{} is a project; give it with --project", given.model.string());
  }
  return flags.settings.project();
}

// It says what the project holds and the library will not use.
CompileOptions optionsOfSaved(const Project& project, const Model& model) {
  const std::vector<UnfitSchedule> unfit = findUnfitSchedules(project, model);
  for (const UnfitSchedule& schedule : unfit) {
    fmt::print(stderr, "hone: warning: the project's schedule for {} is not used: {}\n", schedule.task,
               schedule.reason);
  }
  for (const auto& [task, text] : project.work.drafts) {
    fmt::print(stderr, "hone: the project's draft for {} is not used until you keep it in hone-studio\n",
               task);
  }
  CompileOptions options = compileOptionsOf(project, unfit);
  if (options.tuningRecords != project.tuningRecords) {
    fmt::print(stderr, "hone: warning: {} does not exist, so no kernel is tuned\n",
               project.tuningRecords.string());
  }
  return options;
}

// Whatever can be refused is, before a large model is opened.
void checkBeforeWork(const CompileFlags& flags, const Project& project, const ExportOptions& output) {
  InputFiles inputs =
      inputFilesOf(project, {flags.project, flags.settings.quantization, flags.quantize.options.calibration});
  flags.quantize.checkFiles(inputs);
  inputs.emplace_back(flags.quantize.savedPlan);
  requireExportable(output, inputs);
  parseTarget(project.target);
  if (output.check) {
    try {
      requireRunnable(resolveTarget(project.target),
                      "`hone run --model` checks a library on a machine that can");
      requireExecutableFolder(folderOf(output.library));
    } catch (const UserError& error) {
      throw UserError(
          "--check cannot check {}, so it was not written: {}. Leave out --check to write it unchecked",
          output.library.string(), error.what());
    }
  }
}

void runCompile(const CompileFlags& flags) {
  const Project project = projectOf(flags);
  ExportOptions output = flags.extras;
  output.library = flags.output;
  checkBeforeWork(flags, project, output);

  const Stopwatch stopwatch;
  ProgressBar bar;
  const Progress progress = bar.progress(stopOnInterrupt());
  Model model = withItsPlan(openModelOf(project, progress));
  bar.clear();
  printHowItWasRead(model);
  const CompileOptions options =
      flags.project.empty() ? flags.settings.compileOptions() : optionsOfSaved(project, model);
  const Lowering lowering = flags.quantize.apply(model, options, progress);
  const ExportReport exported = exportModel(model, options, output, progress);
  const CompileReport& report = exported.compiled;
  bar.clear();

  for (const std::filesystem::path& copy : exported.keptFiles) {
    fmt::print(stderr, "hone: the earlier {} may have been edited, so it was kept as {}\n",
               copy.stem().string(), copy.string());
  }
  if (!options.tuningRecords.empty() && report.tunedKernels == 0 && changedAnswersOf(model).empty()) {
    fmt::print(stderr, "hone: warning: {} has no records for this model's kernels on {}\n",
               options.tuningRecords.string(), options.target.name());
  }
  if (flags.json) {
    const Json result = {{"library", report.library.string()},
                         {"header", report.header.string()},
                         {"target", fullNameOf(options.target)},
                         {"kernels", report.kernels},
                         {"tuned_kernels", report.tunedKernels},
                         {"schedules", describeSchedules(model, report.schedules)},
                         {"library_bytes", report.libraryBytes},
                         {"prepared_bytes", report.preparedBytes},
                         {"arena_bytes", report.arenaBytes},
                         {"quantization", describeQuantization(lowering.quantization)},
                         {"precision", describePrecision(lowering.precision)},
                         {"variants", report.variants},
                         {"choices", changedAnswersOf(model)},
                         {"seconds", stopwatch.seconds()}};
    printJson(withHowItWasRead(withExportFields(result, exported), model));
    return;
  }
  printLowering(lowering);
  fmt::print("Wrote {} ({:.1f} MB) and {} in {:.1f} s.\n", report.library.string(), report.libraryBytes / 1e6,
             report.header.string(), stopwatch.seconds());
  fmt::print("Target {}; {} of {} kernels tuned; {:.1f} MB of working memory.\n", fullNameOf(options.target),
             report.tunedKernels, report.kernels, report.arenaBytes / 1e6);
  if (const size_t count = changedAnswersOf(model).size(); count > 0) {
    fmt::print("Graph choices that differ from the defaults: {}.\n", count);
  }
  printPlannedSizes(model);
  if (report.preparedBytes != 0) {
    fmt::print("A process's first session prepares {:.1f} MB of weights in memory.\n",
               report.preparedBytes / 1e6);
  }
  printPartition(model, report.schedules, options.target);
  printExport(exported);
  if (!options.tuningRecords.empty() || !options.schedules.empty()) {
    printSchedules(model, report.schedules, options.threads);
  }
}

}  // namespace

void addCompileCommand(CLI::App& app) {
  const auto flags = std::make_shared<CompileFlags>();
  CLI::App& command = *app.add_subcommand("compile", "Compile a model to a shared library and its C header");
  flags->settings.addModelFlags(command);
  flags->settings.addRecordFlags(command);
  addFlags(command, fieldsOf(flags->settings.given.library));
  flags->quantize.addTo(command);
  // A build script may give a project's library another soname, and nothing else.
  const std::vector<CLI::Option*> settings = command.get_options([&](CLI::Option* option) {
    return option != command.get_help_ptr() && option->get_name() != "--soname";
  });
  CLI::Option* project = command
                             .add_option("--project", flags->project,
                                         "A project saved by hone-studio, in place of MODEL and its flags")
                             ->type_name("FILE");
  command.get_option("MODEL")->required(false);
  for (CLI::Option* setting : settings) {
    project->excludes(setting);
  }
  command.add_option("-o,--output", flags->output, "The library to write")->type_name("LIB.so")->required();
  addFlags(command, fieldsOf(flags->extras));
  addJsonFlag(command, flags->json);
  command.callback([flags] { runCompile(*flags); });
}

}  // namespace hone::cli
