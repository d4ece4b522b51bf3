#include "driver/options/model_options.h"

#include "driver/model/choices.h"
#include "driver/options/field.h"
#include "driver/precision/plan_file.h"

namespace hone {

namespace {

std::vector<Field::Choice> precisionChoices() {
  std::vector<Field::Choice> choices(kPrecisionNames.size());
  std::ranges::transform(kPrecisionNames, choices.begin(),
                         [](std::string_view name) { return Field::Choice{std::string(name)}; });
  return choices;
}

}  // namespace

Fields fieldsOf(ModelOptions& options) {
  const auto formula = [](DarknetBatchNorm choice, const char* label) {
    return Field::Choice{std::string(nameOf(choice)), label};
  };
  return {
      {.name = "weights",
       .member = &options.weights,
       .flag = "--weights",
       .valueName = "FILE",
       .help = Field::tr("The weights of a Darknet .cfg"),
       .label = Field::tr("Weights"),
       .unset = Field::tr("The .weights file beside the .cfg"),
       .fileFilter = Field::tr("Weights (*.weights)")},
      {.name = "darknet_batch_norm",
       .member = &options.darknetBatchNorm,
       .flag = "--darknet-batch-norm",
       .help = Field::tr("The formula of the original Darknet, or of its YOLOv4 fork"),
       .label = Field::tr("Batch norm"),
       .choices = {formula(DarknetBatchNorm::Automatic, Field::tr("As the files suggest")),
                   formula(DarknetBatchNorm::Original, Field::tr("The original Darknet's")),
                   formula(DarknetBatchNorm::Fork, Field::tr("The YOLOv4 fork's"))}},
      {.name = "input_shapes",
       .member = &options.inputShapes,
       .flag = "--input-shapes",
       .valueName = "SHAPES",
       .help = "Fix open dimensions: \"a:[1,3,224,224] b:1x8 batch=4\"; ? or -1 leaves one open"},
      {.name = "typical_shapes",
       .member = &options.typicalShapes,
       .flag = "--typical-shapes",
       .valueName = "SHAPES",
       .help = "The shapes to tune for, where dimensions stay open"},
      {.name = "samples",
       .member = &options.samples,
       .flag = "--samples",
       .valueName = "IN.npz",
       .help =
           Field::tr("Real inputs: the sizes to plan for, and the data for checks, timing and calibration"),
       .label = Field::tr("Samples"),
       .unset = Field::tr("None"),
       .fileFilter = Field::tr("NumPy arrays (*.npz *.npy)")},
      {.name = "plan_for_samples",
       .member = &options.plansForSamples,
       .flag = "--no-sample-sizes",
       .help = Field::tr("Plan for the samples' sizes, besides using their data"),
       .label = Field::tr("Plan for the samples' sizes")},
      {.name = "input_tensors",
       .member = &options.inputTensors,
       .flag = "--input-tensors",
       .valueName = "NAMES",
       .help = Field::tr("Make these inner tensors inputs, as in a,b:i64"),
       .label = Field::tr("Added inputs"),
       .unset = Field::tr("None")},
      {.name = "output_tensors",
       .member = &options.outputTensors,
       .flag = "--output-tensors",
       .valueName = "NAMES",
       .help = Field::tr("Cut the model at these tensors, as in a,b"),
       .label = Field::tr("Outputs"),
       .unset = Field::tr("The file's own")},
      {.name = "disabled_passes",
       .member = &options.disabledPasses,
       .flag = "--disable-pass",
       .valueName = "PASS",
       .help = "Skip a graph pass"},
      {.name = "choices",
       .member = &options.choices,
       .flag = "--choice",
       .valueName = "SITE=ANSWER",
       .help = "Answer one of the passes' choices yourself"},
      {.name = "precision",
       .member = &options.precision,
       .flag = "--precision",
       .help = Field::tr("Round the operands of large products to this type, with no check of the error"),
       .label = Field::tr("Precision"),
       .choices = precisionChoices()},
      {.name = "quantization",
       .member = {[&] { return jsonOf(options.quantization); },
                  [&](const FieldValue& json) { options.quantization = planOf(json); }}},
  };
}

OpenOptions openOptionsOf(const ModelOptions& options) {
  QuantizationPlan plan = options.quantization;
  plan.ofOtherLayers = options.precision;
  return {.disabledPasses = options.disabledPasses,
          .typicalShapes = parseInputShapes(options.typicalShapes),
          .outputTensors = options.outputTensors,
          .inputTensors = options.inputTensors,
          .weights = options.weights,
          .quantization = std::move(plan),
          .darknetBatchNorm = options.darknetBatchNorm,
          .choices = parseChoices(options.choices),
          .samples = options.samples,
          .plansForSamples = options.plansForSamples};
}

}  // namespace hone
