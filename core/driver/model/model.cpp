#include "driver/model/model.h"

#include <algorithm>
#include <unordered_map>

#include "driver/model/given_sizes.h"
#include "driver/model/run_time_sizes.h"
#include "graph/control.h"
#include "import/darknet/import.h"
#include "import/hk/kernel_file.h"
#include "kernel/rounding.h"
#include "kernel/symbols.h"
#include "kernel/text.h"
#include "passes/quantization/passes.h"
#include "support/extension.h"
#include "support/hash.h"

namespace hone {
namespace {

constexpr size_t kOperatorsInName = 4;

std::string nameStem(const Node& node) {
  std::string stem;
  for (size_t i = 0; i < std::min(node.fusedOps().size(), kOperatorsInName); ++i) {
    stem += (i == 0 ? "" : "_") + node.fusedOps()[i];
  }
  std::ranges::transform(stem, stem.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return stem.empty() ? "copy" : stem;
}

// Projects store these, so neither the text's format nor the estimates count. Kernels that differ only in
// their estimates are told apart by their order.
std::string contentHashOf(const Kernel& kernel, std::unordered_map<uint64_t, int>& earlier) {
  const std::string text = toText(kernel);
  const std::string_view estimate = "estimate $";
  size_t start = text.find('\n') + 1;
  while (text.compare(start, estimate.size(), estimate) == 0) {
    start = text.find('\n', start) + 1;
  }
  const uint64_t hash = hashText(std::string_view(text).substr(start));
  return fmt::format("{:016x}", hash + earlier[hash]++);
}

std::vector<Task> tasksOf(const Graph& graph) {
  std::vector<Task> tasks;
  std::unordered_map<std::string, size_t> positions;
  std::unordered_map<std::string, int> uses;
  std::unordered_map<uint64_t, int> hashes;
  forEachNodeWithin(graph, [&](const Graph&, const NodePtr& node) {
    if (node->op != kKernelOp) {
      return;
    }
    const KernelCall& call = node->call();
    const auto [known, isNew] = positions.try_emplace(toText(*call.kernel), tasks.size());
    if (isNew) {
      const std::string stem = nameStem(*node);
      const int number = ++uses[stem];
      const auto typical =
          call.symbolValues.empty() ? call.kernel : std::make_shared<const Kernel>(bindSymbols(*call.kernel));
      tasks.push_back({.name = number == 1 ? stem : fmt::format("{}_{}", stem, number),
                       .kernel = typical,
                       .flops = countFlops(*typical),
                       .general = call.kernel,
                       .contentHash = contentHashOf(*call.kernel, hashes),
                       .variants = {{.sizes = estimatesOf(*call.kernel)}},
                       .gpuObstacle = gpuObstacleOf(*call.kernel)});
    }
    tasks[known->second].nodes.push_back(node->id);
  });
  return tasks;
}

void planFinalGraph(Model& model) {
  model.tasks = tasksOf(model.finalGraph());
  model.repeats = repeatsOf(model);
  model.memory = planMemory(model.finalGraph());
  if (!model.isLoopProgram()) {
    std::ranges::copy(model.memory.rewrites, std::back_inserter(model.steps.back().rewrites));
  }
}

// It also notes in `model` how the file was read.
ImportedModel importFile(Model& model, const InputShapes& inputShapes, const OpenOptions& given) {
  const std::filesystem::path& file = model.file;
  ImportOptions options{inputShapes, given.typicalShapes, given.outputTensors};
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
  return std::ranges::any_of(tasks, [](const Task& task) { return hone::roundsToSteps(*task.kernel); });
}

int64_t Model::runsOf(const Task& task) const {
  int64_t runs = 0;
  for (const NodeId node : task.nodes) {
    runs += repeats.contains(node) ? repeats.at(node) : 1;
  }
  return runs;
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
  extendByPipeline(model.steps, {disabledPasses, quantization, like.choices}, progress);
  planFinalGraph(model);
  return model;
}

Model openModel(const std::filesystem::path& file, const InputShapes& inputShapes, const Progress& progress,
                const OpenOptions& options) {
  checkCanDisable(options.disabledPasses);
  progress.update("Importing", 0);
  const Stopwatch stopwatch;
  Model model{.file = file,
              .disabledPasses = options.disabledPasses,
              .choices = options.choices,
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
    const QuantizationPlan plan = model.lacksItsPlan ? QuantizationPlan() : options.quantization;
    extendByPipeline(model.steps, {options.disabledPasses, plan, options.choices}, progress, report);
  }
  planFinalGraph(model);
  model.isComplete = true;
  return model;
}

}  // namespace hone
