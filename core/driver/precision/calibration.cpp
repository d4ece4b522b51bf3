#include "driver/precision/calibration.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codegen/targets.h"
#include "driver/precision/histogram.h"
#include "ops/operator.h"
#include "support/progress_part.h"

namespace hone {
namespace {

constexpr size_t kSamplesForNoise = 8;
constexpr double kNoiselessDecibels = 150;  // More than a float has.

class NoiseMeter {
 public:
  void add(const Tensor& noisy, const Tensor& exact) {
    const int64_t count = std::min(noisy.type().elementCount(), exact.type().elementCount());
    if (exact.type().dtype != DType::Float32) {
      for (int64_t i = 0; i < count; ++i) {
        add(noisy.realAt(i), exact.realAt(i));
      }
      return;
    }
    const std::span<const float> given = noisy.values<float>();
    for (size_t i = 0; const float value : exact.values<float>().first(count)) {
      add(given[i++], value);
    }
  }

  double decibels() const {
    const double ratio = noise_ == 0 ? kNoiselessDecibels : 10 * std::log10(signal_ / noise_);
    return std::isnan(ratio) ? -kNoiselessDecibels
                             : std::clamp(ratio, -kNoiselessDecibels, kNoiselessDecibels);
  }

 private:
  void add(double noisy, double exact) {
    if (std::isfinite(exact)) {
      signal_ += exact * exact;
      noise_ += (noisy - exact) * (noisy - exact);
    }
  }

  double signal_ = 0;
  double noise_ = 0;
};

std::vector<std::string> filesOf(const Model& model, const QuantizeOptions& options) {
  if (!options.calibration.empty()) {
    return {options.calibration};
  }
  return {model.samples.begin(), model.samples.end()};
}

Library loadOnHost(const Model& model, const Progress& progress) {
  return loadCompiled(model, {.target = resolveTarget("host")}, progress);
}

// The graph's nodes and `added`, with `outputs` in place of its own.
Library loadProbe(const Model& model, const std::vector<NodePtr>& added, const std::vector<NodeId>& outputs,
                  const QuantizationPlan& plan, const Progress& progress) {
  const Graph& source = graphBeforeQuantizing(model);
  Graph graph;
  std::ranges::for_each(source.nodes(), [&](const NodePtr& node) { graph.add(node); });
  std::ranges::for_each(added, [&](const NodePtr& node) { graph.add(node); });
  graph.reserveIdsBelow(source.nextId());
  for (const NodeId output : outputs) {
    graph.addOutput({fmt::format("probe {}", graph.outputs().size()), output});
  }
  // That pass would merge a layer with its copy.
  return loadOnHost(
      modelOfGraph(model, std::move(graph), plan, {"eliminate-common-subexpressions"}, {progress.stop}),
      progress);
}

void forEachSample(Library& library, std::span<const Sample> samples, size_t most, const Progress& progress,
                   const std::function<void(const Sample&, const std::vector<Tensor>&)>& visit) {
  const size_t count = std::min(samples.size(), most);
  for (size_t i = 0; i < count; ++i) {
    progress.update("Running the samples", static_cast<double>(i) / static_cast<double>(count));
    const Sample& sample = samples[i * samples.size() / count];
    visit(sample, library.run(sample));
  }
}

void findRanges(const Model& model, std::span<const Sample> samples, const QuantizeOptions& options,
                std::span<LayerReport> layers, const Progress& progress) {
  std::vector<NodeId> inputs(layers.size());
  std::ranges::transform(layers, inputs.begin(), [&](const LayerReport& layer) {
    return graphBeforeQuantizing(model).node(layer.node).inputs[0];
  });
  const std::vector<std::string> files = filesOf(model, options);
  Library probe = loadProbe(model, {}, inputs, {}, partOf(progress, 0, 0.4));
  forEachSample(probe, samples, SIZE_MAX, partOf(progress, 0.4, 0.6),
                [&](const Sample& sample, const std::vector<Tensor>& values) {
                  for (size_t i = 0; LayerReport & layer : layers) {
                    ValueRange range = layer.inputRange;
                    bool isFinite = true;
                    for (const double value : values[i++].values<float>()) {
                      range = {std::min(range.low, value), std::max(range.high, value)};
                      isFinite &= std::isfinite(value);
                    }
                    require(isFinite, "{}: sample {} gives the layer '{}' an input that is not finite",
                            fmt::join(files, ", "), &sample - samples.data(), layer.name);
                    layer.inputRange = range;
                  }
                });
  if (options.method == CalibrationMethod::MinMax) {
    return;
  }
  std::vector<Histogram> histograms;
  std::ranges::for_each(layers, [&](const LayerReport& layer) { histograms.emplace_back(layer.inputRange); });
  forEachSample(probe, samples, SIZE_MAX, partOf(progress, 0.6, 1),
                [&](const Sample&, const std::vector<Tensor>& values) {
                  for (size_t i = 0; i < histograms.size(); ++i) {
                    histograms[i].add(values[i].values<float>());
                  }
                });
  for (size_t i = 0; i < layers.size(); ++i) {
    layers[i].inputRange = options.method == CalibrationMethod::Percentile
                               ? histograms[i].percentileRange(options.percentile)
                               : histograms[i].leastDivergentRange();
  }
}

// Each layer gets a quantised copy, which reads the same float input.
void measureNoise(const Model& model, std::span<const Sample> samples, int weightBits,
                  std::span<LayerReport> layers, const Progress& progress) {
  const Graph& graph = graphBeforeQuantizing(model);
  QuantizationPlan plan{.weightBits = weightBits};
  std::vector<NodePtr> copies;
  std::vector<NodeId> outputs;
  for (const LayerReport& layer : layers) {
    Node copy = graph.node(layer.node);
    copy.id = graph.nextId() + static_cast<NodeId>(copies.size());
    copy.name = fmt::format("quantised copy {}", copy.id);
    plan.inputRanges[copy.name] = layer.inputRange;
    outputs.insert(outputs.end(), {copy.id, layer.node});
    copies.push_back(std::make_shared<const Node>(std::move(copy)));
  }
  Library probe = loadProbe(model, copies, outputs, plan, partOf(progress, 0, 0.8));
  std::vector<NoiseMeter> meters(layers.size());
  forEachSample(probe, samples, kSamplesForNoise, partOf(progress, 0.8, 1),
                [&](const Sample&, const std::vector<Tensor>& values) {
                  for (size_t i = 0; i < meters.size(); ++i) {
                    meters[i].add(values[2 * i], values[2 * i + 1]);
                  }
                });
  for (size_t i = 0; i < layers.size(); ++i) {
    layers[i].signalToNoise = meters[i].decibels();
  }
}

}  // namespace

const Graph& graphBefore(const Model& model, std::string_view pass) {
  const auto step = std::ranges::find(model.steps, pass, &PassStep::pass);
  require(step != model.steps.end(), "a kernel file has no weights to quantise");
  return std::prev(step)->graph;
}

std::vector<Sample> calibrationSamples(const Model& model, const QuantizeOptions& options) {
  const size_t most = options.mostSamples.value_or(SIZE_MAX);
  std::vector<Sample> samples;
  for (const std::string& file : filesOf(model, options)) {
    if (samples.size() < most) {
      std::ranges::move(SampleFile(file, inputsOf(model), Stacking::ByBatch).read(most - samples.size()),
                        std::back_inserter(samples));
    }
  }
  require(!samples.empty(), "lowering the precision needs samples of real inputs");
  return samples;
}

void calibrateLayers(const Model& model, std::span<const Sample> samples, const QuantizeOptions& options,
                     std::span<LayerReport> layers, const Progress& progress) {
  findRanges(model, samples, options, layers, partOf(progress, 0, 0.5));
  measureNoise(model, samples, options.weightBits, layers, partOf(progress, 0.5, 1));
}

std::optional<double> signalToNoiseOf(const Model& quantized, const Model& exact,
                                      std::span<const Sample> samples, const Progress& progress) {
  Library noisy = loadOnHost(quantized, partOf(progress, 0, 0.4));
  Library reference = loadOnHost(exact, partOf(progress, 0.4, 0.8));
  std::map<size_t, NoiseMeter> meters;  // By output.
  forEachSample(reference, samples, kSamplesForNoise, partOf(progress, 0.8, 1),
                [&](const Sample& sample, const std::vector<Tensor>& wanted) {
                  for (size_t i = 0; const Tensor& output : noisy.run(sample)) {
                    if (isFloat(output.type().dtype)) {
                      meters[i].add(output, wanted[i]);
                    }
                    ++i;
                  }
                });
  std::optional<double> worst;
  for (const auto& [output, meter] : meters) {
    worst = std::min(worst.value_or(kNoiselessDecibels), meter.decibels());
  }
  return worst;
}

}  // namespace hone
