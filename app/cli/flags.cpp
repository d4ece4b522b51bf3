#include "app/cli/flags.h"

#include <CLI/CLI.hpp>

#include "codegen/targets.h"
#include "import/darknet/import.h"
#include "support/error.h"

namespace hone::cli {

constexpr int kMaxThreads = 1024;

void ModelFlags::addTo(CLI::App& command) {
  command.add_option("MODEL", file, "An .onnx model, a Darknet .cfg or an .hk kernel")
      ->type_name("FILE")
      ->required();
  command.add_option("--weights", weights, "Of a Darknet .cfg (default: the .weights file beside it)")
      ->type_name("FILE");
  command.add_option("--quantization", quantization, "Quantise as --save-quantization wrote")
      ->type_name("FILE");
  command.add_option("--input-shapes", inputShapes,
                     "Fix open dimensions: \"a:[1,3,224,224] b:[1]\"; ? leaves one open");
  command.add_option("--typical-shapes", typicalShapes, "The shapes to tune for, where dimensions stay open");
  command
      .add_option("--output-tensors", outputTensors, "Cut the model at these tensors: a,b; may be repeated")
      ->type_name("NAMES")
      ->allow_extra_args(false);
}

Project ModelFlags::project() const {
  return {.model = file,
          .inputShapes = inputShapes,
          .typicalShapes = typicalShapes,
          .outputTensors = outputTensors,
          .weights = weights,
          .quantization = quantization.empty() ? QuantizationPlan() : readQuantizationPlan(quantization)};
}

Model ModelFlags::open(const Progress& progress) const {
  return withItsPlan(openModelOf(project(), progress));
}

Model withItsPlan(Model model) {
  if (model.lacksItsPlan) {
    throw UserError(
        "the quantisation was calibrated with other weights than those of {}; calibrate it again with "
        "--quantize",
        model.file.string());
  }
  return model;
}

void ScheduleFlags::addTo(CLI::App& command) {
  addTargetFlag(command, target);
  command.add_option("--tuning-records", tuningRecords, "A database written by `hone tune`")->type_name("DB");
  addThreadsFlag(command, threads, "Use the records tuned for the nearest number of threads");
}

CompileOptions ScheduleFlags::options() const {
  return {.target = resolveTarget(target), .tuningRecords = tuningRecords, .threads = threads};
}

void addJsonFlag(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print the result as JSON");
}

void addTargetFlag(CLI::App& command, std::string& target) {
  command.add_option("--target", target,
                     "host (the default), a CPU's name, llvm, \"llvm -mcpu=NAME\", cuda or opencl");
}

void addThreadsFlag(CLI::App& command, int& threads, const std::string& meaning) {
  command.add_option("--threads", threads, meaning + " (default: every core)")
      ->check(CLI::Range(0, kMaxThreads));
}

void refuseToOverwrite(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code eitherIsMissing;
  if (std::filesystem::equivalent(input, output, eitherIsMissing)) {
    throw UserError("writing {} would overwrite an input of this command; choose another output",
                    output.string());
  }
}

void refuseToOverwrite(const Project& project, const std::filesystem::path& output) {
  const bool hasOwnWeights = project.weights.empty() && project.model.extension() == ".cfg";
  for (const std::filesystem::path& input :
       {project.model, project.tuningRecords,
        hasOwnWeights ? weightsBeside(project.model) : project.weights}) {
    refuseToOverwrite(input, output);
  }
}

}  // namespace hone::cli
