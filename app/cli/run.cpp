#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "app/cli/field_flags.h"
#include "app/cli/flags.h"
#include "app/cli/interrupt.h"
#include "app/cli/library_report.h"
#include "app/cli/progress_bar.h"
#include "driver/options/run_request.h"
#include "driver/precision/plan_file.h"
#include "driver/project/input_files.h"
#include "driver/project/project_file.h"
#include "driver/run/run_inputs.h"
#include "expr/symbol.h"
#include "support/error.h"
#include "support/extension.h"
#include "support/replace_file.h"

namespace hone::cli {
namespace {

constexpr int kDefaultTimedRuns = 10;
constexpr int kMaxRuns = 100'000'000;
constexpr int kDefaultClasses = 5;

struct RunFlags {
  std::string library;
  std::optional<std::string> inputs;
  std::string inputShapes;
  std::optional<std::string> outputs;
  std::optional<std::string> expect;
  std::optional<std::string> model;
  ModelOptions opening;
  std::string quantization;
  std::optional<std::string> baseline;
  std::optional<std::string> labels;
  std::optional<double> relativeTolerance;
  std::optional<double> absoluteTolerance;
  RunRequest request;  // Its fields that have flags.
  std::optional<int> top;
  std::optional<int> repeat;
  int threads = 0;
  bool printTime = false;
  bool profile = false;
  bool json = false;
};

// What --model and its flags name. Without them it is empty.
Project sourceOf(const RunFlags& flags) {
  const std::filesystem::path file = flags.model.value_or("");
  Project project = hasExtension(file, kProjectExtension) ? readProject(file) : Project{.model = file};
  if (!flags.opening.weights.empty()) {
    project.opening.weights = flags.opening.weights;
  }
  if (flags.opening.darknetBatchNorm != DarknetBatchNorm::Automatic) {
    project.opening.darknetBatchNorm = flags.opening.darknetBatchNorm;
  }
  if (flags.opening.precision != Precision::Float32) {
    project.opening.precision = flags.opening.precision;
  }
  if (!flags.quantization.empty()) {
    project.opening.quantization = readQuantizationPlan(flags.quantization);
  }
  return project;
}

void checkFlags(const RunFlags& flags, const Project& source) {
  if (flags.outputs) {
    InputFiles inputs = inputFilesOf(source, source.work.files());
    inputs.insert(inputs.end(), {flags.library, flags.inputs.value_or(""), flags.expect.value_or(""),
                                 flags.model.value_or(""), flags.baseline.value_or(""),
                                 flags.labels.value_or(""), flags.quantization});
    requireReplaceable(*flags.outputs, FileKind::Outputs, inputs);
  }
  for (const std::optional<double>& tolerance : {flags.relativeTolerance, flags.absoluteTolerance}) {
    if (tolerance && !flags.expect && !flags.model) {
      throw UserError("--rtol and --atol need something to compare with: give --expect or --model");
    }
    if (tolerance && (!std::isfinite(*tolerance) || *tolerance < 0)) {
      throw UserError("--rtol and --atol must be finite and not negative");
    }
  }
}

std::vector<Tensor> inputsFor(const RunFlags& flags, Library& library) {
  if (flags.inputs) {
    return readInputs(*flags.inputs, library.inputs());
  }
  if (!library.inputs().empty()) {
    if (flags.expect) {
      throw UserError("--expect needs the --inputs that those outputs came from");
    }
    fmt::print(stderr, "hone: no --inputs given, so the inputs are random\n");
  }
  return runnableInputs(library, parseInputShapes(flags.inputShapes));
}

// The library knows the shapes and the choices that it was compiled for, so the user need not repeat them.
Model openSource(const Project& project, const Library& library, const Progress& progress) {
  InputShapes shapes;
  OpenOptions options = openOptionsOf(project.opening);
  options.typicalShapes.clear();
  options.recordedChoices = library.description().choices;
  if (!hasExtension(project.model, ".hk")) {
    for (const NamedType& input : library.inputs()) {
      std::vector<int64_t>& extents = shapes[input.name];
      for (const Expr& extent : input.type.shape) {
        extents.push_back(extent.asInteger().value_or(-1));
      }
      if (hasSymbols(input.type.shape)) {
        options.typicalShapes[input.name] = typicalType(input).extents();
      }
    }
  }
  try {
    return openModel(project.model, shapes, progress, options);
  } catch (const UserError& error) {
    throw UserError("cannot open --model with the library's input shapes: {}", error.what());
  }
}

Verification verifyAsAsked(const RunFlags& flags, const Project& source, Library& library,
                           std::span<const Tensor> inputs, const std::stop_token& stop) {
  ProgressBar bar;
  const Progress progress = bar.progress(stop);
  const auto expected = flags.expect ? readExpected(*flags.expect, library.outputs()) : std::vector<Tensor>();
  std::optional<Model> model;
  if (flags.model) {
    model = withItsPlan(openSource(source, library, progress));
    bar.clear();
    printHowItWasRead(*model);
  }
  const Tolerance usual = model ? toleranceFor(*model) : Tolerance();
  const Tolerance tolerance{flags.relativeTolerance.value_or(usual.relative), flags.absoluteTolerance};
  return verifyLibrary(library, inputs, expected, model ? &*model : nullptr, tolerance, progress);
}

void timeAsAsked(const RunFlags& flags, Library& library, std::span<const Tensor> inputs,
                 LibraryReport& report, const Progress& progress) {
  std::vector libraries{&library};
  std::optional<Library> baseline;
  if (flags.baseline) {
    libraries.push_back(&baseline.emplace(*flags.baseline, flags.threads));
    baseline->setSeed(library.seed());
    if (!mayBeEqual(baseline->inputs(), library.inputs())) {
      throw UserError("{} takes other inputs than {}, so they cannot be compared", *flags.baseline,
                      flags.library);
    }
  }
  const std::vector<TimeStatistics> times = timeLibraries(libraries, inputs, report.runs, progress);
  report.time = times[0];
  if (baseline) {
    report.baselineTime = times[1];
  }
}

void runLibrary(const RunFlags& flags) {
  const Project source = sourceOf(flags);
  checkFlags(flags, source);
  Library library(flags.library, flags.threads);
  library.setSeed(seedOrFresh(flags.request.seed));
  const std::vector<Tensor> inputs = inputsFor(flags, library);
  const auto labels = flags.labels ? readLabels(*flags.labels) : std::vector<std::string>();
  const bool classifies = flags.labels || flags.top;
  if (classifies && !hasSymbols(library.outputs().at(0).type.shape)) {
    checkLabels(library.outputs().at(0).type, labels);
  }
  const bool times = flags.printTime || flags.baseline;
  LibraryReport report{.library = library.description(),
                       .runs = flags.repeat.value_or(times ? kDefaultTimedRuns : 1)};

  // Drawing would disturb the timings, so only the comparison shows a bar.
  const Progress silent{stopOnInterrupt()};
  if (flags.expect || flags.model) {
    report.verification = verifyAsAsked(flags, source, library, inputs, silent.stop);
  }
  if (times) {
    timeAsAsked(flags, library, inputs, report, silent);
  }
  if (flags.profile) {
    report.profile = profileLibrary(library, inputs, flags.repeat.value_or(0), silent);
  }
  for (int run = times || flags.profile ? 1 : report.runs; run > 0; --run) {
    silent.update("Running", 0);
    report.outputs = library.run(inputs);
  }
  if (classifies) {
    report.classes = topClasses(report.outputs[0], labels, flags.top.value_or(kDefaultClasses));
  }

  if (flags.outputs) {
    writeOutputs(*flags.outputs, report.outputs);
  }
  if (flags.json) {
    printJson(toJson(report));
  } else {
    printAsText(report);
  }
  if (report.verification && !report.verification->agrees()) {
    std::fflush(stdout);
    throw UserError("the outputs differ from {}{}", flags.expect.value_or("those of the unoptimised graph"),
                    flags.model ? "" : "; add --model MODEL to find the first pass and node that diverge");
  }
}

}  // namespace

void addRunCommand(CLI::App& app) {
  const auto flags = std::make_shared<RunFlags>();
  CLI::App& command = *app.add_subcommand("run", "Run a compiled library, and time, profile or check it");
  command.add_option("LIB", flags->library, "A library written by `hone compile`")
      ->type_name("FILE")
      ->required();
  command
      .add_option("-i,--inputs", flags->inputs, "Arrays by input name, or one .npy (default: random values)")
      ->type_name("IN.npz");
  command
      .add_option("--input-shapes", flags->inputShapes, "Shapes of random inputs (default: the typical ones)")
      ->type_name("SHAPES")
      ->excludes("--inputs");
  command.add_option("-o,--outputs,--output", flags->outputs, "Where to write output_0, output_1, ...")
      ->type_name("OUT.npz");
  command.add_flag("--print-time", flags->printTime,
                   "Print the mean, median, max, min and std of the run time");
  command.add_option("--repeat", flags->repeat, "Number of runs (default: 1, or 10 with --print-time)")
      ->check(CLI::Range(1, kMaxRuns));
  command.add_option("--baseline", flags->baseline, "Time another library in turns with this one")
      ->type_name("LIB.so");
  command.add_flag("--profile", flags->profile, "Print each kernel's time, share and GFLOPS");
  command.add_option("--expect", flags->expect, "Compare the outputs with these arrays")
      ->type_name("REF.npz");
  command
      .add_option(
          "--model", flags->model,
          "The library's model or project: locates a mismatch, and alone compares with its unoptimised graph")
      ->type_name("FILE");
  for (const char* name : {"weights", "darknet_batch_norm", "precision"}) {
    addFlag(command, fieldNamed(fieldsOf(flags->opening), name))->needs("--model");
  }
  command.add_option("--quantization", flags->quantization, "The plan that --model was quantised by")
      ->type_name("FILE")
      ->needs("--model");
  command.add_option(
      "--rtol", flags->relativeTolerance,
      "Relative tolerance (default: 0.001, or for a --model 0.005 in float16 and 0.04 in bfloat16)");
  command.add_option("--atol", flags->absoluteTolerance,
                     "Absolute tolerance (default: rtol times the reference's root mean square)");
  command.add_option("--top", flags->top, "Print this many of the best classes (default with --labels: 5)")
      ->check(CLI::Range(1, kMaxRuns));
  command.add_option("--labels", flags->labels, "The classes' names, one a line")->type_name("FILE");
  addFlags(command, fieldsOf(flags->request));
  addThreadsFlag(command, flags->threads, "Run on this many threads");
  addJsonFlag(command, flags->json);
  command.callback([flags] { runLibrary(*flags); });
}

}  // namespace hone::cli
