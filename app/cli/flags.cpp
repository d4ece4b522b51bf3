#include "app/cli/flags.h"

#include <CLI/CLI.hpp>

#include "app/cli/field_flags.h"
#include "driver/model/choices.h"
#include "driver/options/shared_fields.h"
#include "driver/precision/plan_file.h"
#include "support/error.h"

namespace hone::cli {

void ProjectFlags::addModelFlags(CLI::App& command) {
  command
      .add_option_function<std::string>(
          "MODEL", [this](const std::string& file) { given.model = file; },
          "An .onnx model, a Darknet .cfg or an .hk kernel")
      ->type_name("FILE")
      ->required();
  addFlags(command, fieldsOf(given.opening));
  command.add_option("--quantization", quantization, "Lower the layers as --save-quantization wrote")
      ->type_name("FILE");
}

void ProjectFlags::addRecordFlags(CLI::App& command) {
  addFlags(command, recordFieldsOf(given));
  command.get_option("--run")->needs("--tuning-records");
}

Project ProjectFlags::project() const {
  Project project = given;
  if (!quantization.empty()) {
    project.opening.quantization = readQuantizationPlan(quantization);
  }
  return project;
}

// A project may name records that no run has made yet, whereas a flag that names none is a mistake.
CompileOptions ProjectFlags::compileOptions() const {
  CompileOptions options = compileOptionsOf(given, {});
  options.tuningRecords = given.tuningRecords;
  return options;
}

Model ProjectFlags::open(const Progress& progress) const {
  Model model = withItsPlan(openModelOf(project(), progress));
  printHowItWasRead(model);
  return model;
}

void printHowItWasRead(const Model& model) {
  for (const std::string& reason : unusedChoicesOf(model)) {
    fmt::print(stderr, "hone: warning: a choice is not used, as {}\n", reason);
  }
  if (model.darknetBatchNorm) {
    fmt::print(stderr, "hone: {} --darknet-batch-norm chooses the formula.\n",
               toText(*model.darknetBatchNorm));
  }
}

Model withItsPlan(Model model) {
  if (model.lacksItsPlan) {
    throw UserError(
        "the quantisation was calibrated with other weights than those of {}; calibrate it again with "
        "--quantize or --max-error",
        model.file.string());
  }
  return model;
}

void addJsonFlag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print the result as JSON");
}

void addTargetFlag(CLI::App& command, std::string& target) { addFlag(command, targetField(target)); }

void addThreadsFlag(CLI::App& command, int& threads, const char* meaning) {
  addFlag(command, threadsField(threads, meaning));
}

}  // namespace hone::cli
