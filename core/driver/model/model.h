#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/model/task.h"
#include "import/darknet/batch_norm.h"
#include "import/onnx/import.h"
#include "passes/pipeline.h"
#include "plan/memory.h"

namespace hone {

enum class ModelFormat : uint8_t { Onnx, Darknet, Kernel };

ModelFormat formatOf(const std::filesystem::path& model);  // By its extension, in either case.

// A model with every pass run. Immutable, so threads may share it.
struct Model {
  std::filesystem::path file;
  std::vector<PassStep> steps;
  std::vector<Task> tasks;  // In order of first use.
  MemoryPlan memory;        // Of the final graph.
  PassIds disabledPasses;
  ChoiceOverrides choices;          // The user's own. Its steps say what was asked and answered.
  ChoiceOverrides recordedChoices;  // The tuner's, which the user's outrank.
  std::vector<std::string> scopes;  // As ImportedModel has them; empty for a kernel file.
  bool isComplete = true;           // False only in what OpenOptions::onStep is given.
  std::map<std::string, std::string> dimensionNames;  // As ImportedModel has them.
  std::map<NodeId, std::string> tensorNames;          // Likewise.
  std::shared_ptr<const Fallback> fallback;           // Likewise. Only compiling runs the passes on it.
  ModelMetadata metadata;
  QuantizationPlan quantization;  // What its passes were given.
  bool lacksItsPlan = false;      // It stays in float, since the quantisation plan was for other weights.
  std::optional<BatchNormChoice> darknetBatchNorm;  // Set for a Darknet network that has batch norms.
  std::vector<std::filesystem::path> samples;       // These two as in OpenOptions.
  bool plansForSamples = true;
  // The values of the inputs' symbols for the typical shapes, if those were given, and then for each sample
  // of other sizes. The first are the estimates. None is 0. Empty if all were guessed, or if none is open.
  std::vector<SymbolValues> givenSizes;
  std::set<std::string> guessedSymbols;  // Those of the inputs whose estimates nobody gave.
  std::map<NodeId, int64_t> iterations;  // By loop: how many the first sample ran in all, if it was run.
  std::map<NodeId, int64_t> repeats;     // As repeatsOf gives them.

  bool isLoopProgram() const { return formatOf(file) == ModelFormat::Kernel; }
  bool roundsToSteps() const;  // As a quantised one does, where a last bit can change all that follows.
  int64_t runsOf(const Task& task) const;  // In a typical run of the model: a loop's iterations count.
  double flops() const;                    // Of such a run.
  const Graph& finalGraph() const { return steps.back().graph; }
  const ArenaOffsets& offsetsAfter(const PassStep& step) const;  // Of one of `steps`; only the last has any.
};

struct OpenOptions {
  PassIds disabledPasses;
  // Called on the opening thread after the import and after each pass, with the steps so far and no tasks.
  // A model with unsupported operators gets one call, with its partial graph, before it is refused.
  std::function<void(const Model& soFar)> onStep;
  InputShapes typicalShapes;  // These three as in ImportOptions.
  std::vector<std::string> outputTensors;
  std::vector<std::string> inputTensors;
  std::filesystem::path weights;  // Of a Darknet network; empty for those beside it.
  QuantizationPlan quantization;
  DarknetBatchNorm darknetBatchNorm = DarknetBatchNorm::Automatic;
  ChoiceOverrides choices;  // These two as in Model.
  ChoiceOverrides recordedChoices;
  // Files of real inputs. With no typical shapes, the first gives those.
  std::vector<std::filesystem::path> samples;
  bool plansForSamples = true;  // If not, they give only data, and opening does not read them.
};

// Opens an `.onnx` model, a Darknet `.cfg` or an `.hk` kernel.
Model openModel(const std::filesystem::path& file, const InputShapes& inputShapes = {},
                const Progress& progress = {}, const OpenOptions& options = {});

// The model that `graph` gives, which takes the place of the imported graph of `like`, and has its inputs.
Model modelOfGraph(const Model& like, Graph graph, const QuantizationPlan& quantization,
                   const PassIds& disabledPasses, const Progress& progress);

// Only the passes from the first that answers otherwise are run again.
Model withChoices(Model model, const ChoiceOverrides& own, const ChoiceOverrides& recorded,
                  const Progress& progress = {});
inline Model withRecordedChoices(const Model& model, const ChoiceOverrides& recorded,
                                 const Progress& progress = {}) {
  return withChoices(model, model.choices, recorded, progress);
}

// The model's fallback graph as a model of its own.
Model fallbackOf(const Model& model, const Progress& progress = {});

}  // namespace hone
