#include "driver/model/model.h"

#include <algorithm>
#include <limits>

#include "driver/model/branch_choice.h"
#include "driver/model/given_sizes.h"
#include "driver/model/run_time_sizes.h"
#include "graph/control.h"
#include "import/darknet/import.h"
#include "import/hk/kernel_file.h"
#include "kernel/rounding.h"
#include "ops/stage_builder.h"
#include "passes/quantization/passes.h"
#include "support/extension.h"
#include "support/require.h"

namespace hone {
namespace {

// Only now is it known which results fusion has kept from being stored.
void checkStoredSizes(const Model& model) {
  forEachNodeWithin(model.finalGraph(), [&](const Graph&, const NodePtr& node) {
    try {
      checkStoredShape(node->type.shape);
    } catch (const UserError& error) {
      throw UserError("{}: node '{}': {}", model.file.string(), node->name, error.what());
    }
  });
}

PipelineOptions pipelineOptionsOf(const Model& model) {
  PipelineOptions options{model.disabledPasses, model.quantization, model.choices};
  options.choices.insert(model.recordedChoices.begin(), model.recordedChoices.end());
  return options;
}

void planFinalGraph(Model& model) {
  checkStoredSizes(model);
  model.tasks = tasksOf(model.finalGraph());
  model.repeats = repeatsOf(model);
  // A loop program is about its own schedule, which therefore serves every size.
  if (!model.isLoopProgram()) {
    addVariants(model.tasks, model.finalGraph(), model.givenSizes);
  }
  PassContext context(pipelineOptionsOf(model).choices);
  model.memory = planMemory(model.finalGraph(), chooseBranching(model.finalGraph(), context));
  model.steps.back().choices = context.choices();
  if (!model.isLoopProgram()) {
    std::ranges::copy(model.memory.rewrites, std::back_inserter(model.steps.back().rewrites));
  }
}

// It also notes in `model` how the file was read.
ImportedModel importFile(Model& model, const InputShapes& inputShapes, const OpenOptions& given) {
  const std::filesystem::path& file = model.file;
  ImportOptions options{inputShapes, given.typicalShapes, given.outputTensors, given.inputTensors};
  if (given.plansForSamples && !given.samples.empty()) {
    options.sample = typicalSampleIn(given.samples[0]);
  }
  if (formatOf(file) == ModelFormat::Darknet) {
    DarknetModel network = importDarknet(file, given.weights, given.darknetBatchNorm, options);
    model.darknetBatchNorm = network.batchNorm;
    return std::move(network.imported);
  }
  if (!given.weights.empty() || given.darknetBatchNorm != DarknetBatchNorm::Automatic) {
    throw UserError("only a Darknet .cfg takes {}, and {} is not one",
                    given.weights.empty() ? "--darknet-batch-norm" : "--weights", file.string());
  }
  return model.isLoopProgram() ? ImportedModel{graphOfKernelFile(file, options)}
                               : importOnnxWithScopes(file, options);
}

}  // namespace

ModelFormat formatOf(const std::filesystem::path& model) {
  if (hasExtension(model, ".cfg")) {
    return ModelFormat::Darknet;
  }
  return hasExtension(model, ".hk") ? ModelFormat::Kernel : ModelFormat::Onnx;
}

bool Model::roundsToSteps() const {
  return std::ranges::any_of(tasks, [](const Task& task) {
    return hone::roundsToSteps(*task.kernel) || task.kernel->precision() != Precision::Float32;
  });
}

int64_t Model::runsOf(const Task& task) const {
  int64_t runs = 0;
  for (const NodeId node : task.nodes) {
    runs += repeats.contains(node) ? repeats.at(node) : 1;
  }
  return std::min<int64_t>(runs, std::numeric_limits<int>::max());  // The tuner keeps it as an int.
}

double Model::flops() const {
  double flops = 0;
  for (const Task& task : tasks) {
    flops += task.flops * static_cast<double>(runsOf(task));
  }
  return flops;
}

const ArenaOffsets& Model::offsetsAfter(const PassStep& step) const {
  static const ArenaOffsets kNone;
  return &step == &steps.back() ? memory.offsets : kNone;
}

Model modelOfGraph(const Model& like, Graph graph, const QuantizationPlan& quantization,
                   const PassIds& disabledPasses, const Progress& progress) {
  Model model = like;
  model.steps = {{.pass = "import", .graph = std::move(graph), .seconds = like.steps[0].seconds}};
  model.disabledPasses = disabledPasses;
  model.lacksItsPlan = false;
  model.quantization = quantization;
  model.fallback = nullptr;
  extendByPipeline(model.steps, pipelineOptionsOf(model), progress);
  planFinalGraph(model);
  return model;
}

Model withChoices(Model model, const ChoiceOverrides& own, const ChoiceOverrides& recorded,
                  const Progress& progress) {
  model.choices = own;
  model.recordedChoices = recorded;
  const PipelineOptions options = pipelineOptionsOf(model);
  const auto changed = std::ranges::find_if(model.steps, [&](const PassStep& step) {
    return std::ranges::any_of(step.choices, [&](const GraphChoice& choice) {
      return choice.answerUnder(options.choices) != choice.answer;
    });
  });
  if (changed != model.steps.end()) {
    if (!model.isLoopProgram()) {
      model.steps.erase(changed, model.steps.end());
      extendByPipeline(model.steps, options, progress);
    }
    planFinalGraph(model);
  }
  return model;
}

Model fallbackOf(const Model& model, const Progress& progress) {
  const Model like{.file = model.file,
                   .steps = std::vector<PassStep>(1),
                   .choices = model.choices,
                   .recordedChoices = model.recordedChoices,
                   .dimensionNames = model.fallback->dimensionNames};
  return modelOfGraph(like, model.fallback->graph, model.quantization, model.disabledPasses, progress);
}

Model openModel(const std::filesystem::path& file, const InputShapes& inputShapes, const Progress& progress,
                const OpenOptions& options) {
  checkCanDisable(options.disabledPasses);
  require(formatOf(file) != ModelFormat::Kernel || options.quantization.ofOtherLayers == Precision::Float32,
          "{} is a kernel file, which takes no --precision: mark a sum in it instead, as in "
          "'c[i: 8] in int16 = sum(...'",
          file.string());
  progress.update("Importing", 0);
  const Stopwatch stopwatch;
  Model model{.file = file,
              .disabledPasses = options.disabledPasses,
              .choices = options.choices,
              .recordedChoices = options.recordedChoices,
              .isComplete = false,
              .samples = options.samples,
              .plansForSamples = options.plansForSamples};
  InputShapes typical;
  const auto report = [&] {
    if (options.onStep) {
      options.onStep(model);
    }
  };
  const auto begin = [&](ImportedModel imported) {
    typical = std::move(imported.typicalShapes);
    model.scopes = std::move(imported.scopes);
    model.tensorNames = std::move(imported.tensorNames);
    model.dimensionNames = std::move(imported.dimensionNames);
    model.fallback = std::move(imported.fallback);
    model.metadata = std::move(imported.metadata);
    model.steps.push_back(
        {.pass = "import", .graph = std::move(imported.graph), .seconds = stopwatch.seconds()});
    report();
  };
  try {
    begin(importFile(model, inputShapes, options));
  } catch (const UnsupportedModel& refusal) {
    begin(refusal.partial());
    throw;
  }
  const bool followsSample =
      noteGivenSizes(model, typical, options.typicalShapes.empty() && !typical.empty());
  if (!model.isLoopProgram()) {
    if (followsSample) {
      measureRunTimeSizes(model, progress);
    }
    model.lacksItsPlan = !wasCalibratedOn(options.quantization, model.steps[0].graph);
    model.quantization = model.lacksItsPlan ? QuantizationPlan() : options.quantization;
    extendByPipeline(model.steps, pipelineOptionsOf(model), progress, report);
  }
  planFinalGraph(model);
  model.isComplete = true;
  return model;
}

}  // namespace hone
