#include "driver/precision/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "codegen/targets.h"
#include "driver/inspect/profile.h"
#include "driver/options/field.h"
#include "driver/precision/calibration.h"
#include "driver/run/library_timing.h"
#include "graph/control.h"
#include "graph/storage.h"
#include "ops/operator.h"
#include "passes/quantization/passes.h"
#include "support/progress_part.h"

namespace hone {
namespace {

using Choice = LayerReport::Choice;

// A layer that goes back to float makes its neighbours convert, so only whole models tell. These are tried:
// each leaves in float the layers that take more than this many times as long in int8.
constexpr auto kTolerances = std::to_array<double>({INFINITY, 1.3, 1, 0});
constexpr double kClearGain = 0.99;  // Less is noise, and int8 is the smaller.

class LayerTimer {
 public:
  LayerTimer(const Model& model, const CompileOptions& options, const Sample& inputs,
             QuantizationReport& report)
      : model_(model), options_(options), inputs_(inputs), report_(report) {
    options_.schedules.clear();  // They belong to kernels that quantising changes.
    for (size_t layer = 0; layer < report.layers.size(); ++layer) {
      byName_[report.layers[layer].name] = layer;
      for (const NodeId origin : graphBeforeQuantizing(model).node(report.layers[layer].node).origins) {
        byOrigin_[origin] = layer;
      }
    }
  }

  void choose(const Progress& progress) {
    const QuantizationReport given = report_;
    std::ranges::for_each(report_.layers, [](LayerReport& layer) { layer.choice = Choice::Int8; });
    timeLayers(report_.plan(), &LayerReport::int8Seconds, partOf(progress, 0, 0.25));
    timeLayers({}, &LayerReport::floatSeconds, partOf(progress, 0.25, 0.5));
    const auto adopt = [&](double tolerance) {
      for (size_t i = 0; LayerReport & layer : report_.layers) {
        const Choice before = given.layers[i++].choice;
        const bool isSlower = tolerance == 0 || layer.int8Seconds.value_or(0) >
                                                    tolerance * layer.floatSeconds.value_or(INFINITY);
        layer.choice = before == Choice::Int8 && isSlower ? Choice::Slower : before;
      }
    };
    std::vector<Library*> entrants;
    std::vector<double> tolerances;
    for (const double tolerance : kTolerances) {
      adopt(tolerance);
      if (Library* library = &builtFor(report_.plan(), partOf(progress, 0.5, 0.8)).library;
          std::ranges::count(entrants, library) == 0) {
        entrants.push_back(library);
        tolerances.push_back(tolerance);
      }
    }
    const std::vector<TimeStatistics> times = timeLibraries(entrants, inputs_, 0, partOf(progress, 0.8, 1));
    size_t best = 0;
    for (size_t i = 1; i < times.size(); ++i) {
      best = times[i].median < (i + 1 == times.size() ? 1 : kClearGain) * times[best].median ? i : best;
    }
    adopt(tolerances[best]);
    report_.floatSeconds = times.back().median;
    report_.chosenSeconds = times[best].median;
  }

 private:
  struct Built {
    QuantizationPlan plan;
    Graph graph;
    Library library;
  };

  Built& builtFor(QuantizationPlan plan, const Progress& progress) {
    plan.weightBits = report_.weightBits;
    if (const auto known = std::ranges::find(built_, plan, &Built::plan); known != built_.end()) {
      return *known;
    }
    const Model model = withQuantization(model_, plan, {progress.stop});
    return built_.emplace_back(
        Built{std::move(plan), model.finalGraph(), loadCompiled(model, options_, progress)});
  }

  // An integer kernel has its layer's name. Its origins would take in the next layer, whose rounding it does.
  std::set<size_t> layersIn(const Node& kernel, bool isInt8) const {
    std::set<size_t> layers;
    if (isInt8 && kernelHasTrait(kernel, Trait::IntegerProduct) && byName_.contains(kernel.name)) {
      layers.insert(byName_.at(kernel.name));
    }
    for (const NodeId origin : kernel.origins) {
      if (!isInt8 && byOrigin_.contains(origin) && kernelHasTrait(kernel, Trait::Layer)) {
        layers.insert(byOrigin_.at(origin));
      }
    }
    return layers;
  }

  void timeLayers(const QuantizationPlan& plan, std::optional<double> LayerReport::* field,
                  const Progress& progress) {
    Built& built = builtFor(plan, partOf(progress, 0, 0.8));
    const Profile profile = profileLibrary(built.library, inputs_, 0, partOf(progress, 0.8, 1));
    size_t call = 0;
    double converting = 0;
    forEachNodeWithin(built.graph, [&](const Graph&, const NodePtr& node) {
      const double seconds = isCall(*node) ? profile.callSeconds.at(call++) : 0;
      const std::set<size_t> layers = layersIn(*node, field == &LayerReport::int8Seconds);
      for (const size_t layer : layers) {
        std::optional<double>& total = report_.layers[layer].*field;
        total = total.value_or(0) + (seconds + converting) / static_cast<double>(layers.size());
      }
      const bool converts = kernelHasTrait(*node, Trait::ConvertsSteps);
      converting = layers.empty() ? converting + (converts ? seconds : 0) : 0;
    });
  }

  const Model& model_;
  CompileOptions options_;
  const Sample& inputs_;
  QuantizationReport& report_;
  std::map<std::string, size_t> byName_;  // Both give a position among the layers.
  std::map<NodeId, size_t> byOrigin_;
  std::deque<Built> built_;
};

}  // namespace

QuantizationPlan QuantizationReport::plan() const {
  QuantizationPlan plan{.weightBits = weightBits};
  for (const LayerReport& layer : layers) {
    if (layer.choice == Choice::Int8) {
      plan.inputRanges[layer.name] = layer.inputRange;
    }
  }
  if (!plan.inputRanges.empty()) {
    plan.weightHashes = weightHashes;
  }
  return plan;
}

QuantizationReport studyQuantization(const Model& model, QuantizeOptions options,
                                     const CompileOptions& compiling, const Progress& progress) {
  checkFields(fieldsOf(options));
  const Graph& graph = graphBeforeQuantizing(model);
  QuantizationReport report{.weightBits = options.weightBits,
                            .weightHashes = hashesOfWeights(model.steps[0].graph)};
  for (const QuantizableLayer& layer : quantizableLayers(graph)) {
    report.layers.push_back({layer.name, graph.node(layer.node).op, layer.node});
  }
  require(!report.layers.empty(),
          "{} has no f32 convolution or matrix product with constant weights to quantise, outside If, Loop "
          "and Scan. A quantised file needs no --quantize",
          model.file.string());
  for (const std::string& name : options.floatLayers) {
    require(std::ranges::count(report.layers, name, &LayerReport::name) != 0,
            "the model has no layer '{}'; its first is '{}'", name, report.layers[0].name);
  }
  const std::vector<Sample> samples = calibrationSamples(model, options);
  report.samples = samples.size();
  calibrateLayers(model, samples, options, report.layers, partOf(progress, 0, 0.4));
  for (LayerReport& layer : report.layers) {
    layer.signalToNoise = layer.hasRange() ? layer.signalToNoise : 0;
    const bool isAccurate = layer.hasRange() && layer.signalToNoise >= options.leastSignalToNoise;
    layer.choice = options.floatLayers.contains(layer.name) ? Choice::ByUser
                   : isAccurate                             ? Choice::Int8
                                                            : Choice::Inaccurate;
  }
  if (options.timesLayers && hostCanRun(compiling.target)) {
    LayerTimer(model, compiling, samples[0], report).choose(partOf(progress, 0.4, 0.8));
  }
  const Progress quiet{progress.stop};
  report.signalToNoise =
      signalToNoiseOf(withQuantization(model, report.plan(), quiet), withQuantization(model, {}, quiet),
                      samples, partOf(progress, 0.8, 1));
  return report;
}

}  // namespace hone
