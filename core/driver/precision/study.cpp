#include "driver/precision/study.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>

#include "codegen/targets.h"
#include "driver/compile/compile_cache.h"
#include "driver/options/field.h"
#include "driver/precision/batches.h"
#include "driver/precision/budget.h"
#include "driver/precision/calibration.h"
#include "driver/precision/decisions.h"
#include "driver/precision/layer_costs.h"
#include "driver/run/library_timing.h"
#include "passes/quantization/passes.h"
#include "schedule/algorithms/narrow.h"
#include "support/arithmetic.h"
#include "support/log.h"
#include "support/progress_part.h"
#include "support/require.h"
#include "target/dot_instructions.h"

namespace hone {
namespace {

constexpr Logger kLog("precision");
constexpr size_t kMostSamples = 32;
constexpr size_t kSamplesForEffects = 2;
// For one precision. Where measuring each layer would take longer, neighbours are measured together.
constexpr double kSecondsForEffects = 6;
constexpr int64_t kFewestGroups = 8;
// A build that misses the bound is followed by one that aims this far below it, and then by halves.
constexpr double kAimBelow = 0.85;
constexpr int kMostRetreats = 5;
constexpr int kMostAdvances = 2;
constexpr auto kBoundsOfCurve = std::to_array<double>({0.1, 0.3, 3});
constexpr double kSecondsForBatch = 0.2;
constexpr double kFewestItems = 4;
constexpr double kMostItems = 256;
// Less is noise, and the more exact build is then the better.
constexpr double kClearGain = 0.98;

// Where a CPU has both, 16-bit integers are as fast as bfloat16 and far more exact.
std::set<Precision> precisionsFor(const Target& target) {
  std::set<Precision> found;
  for (const Op dot : dotsOf(target)) {
    if (dot != Op::DotBytesSaturating) {
      found.insert(precisionOfDot(dot));
    }
  }
  if (found.contains(Precision::Int16)) {
    found.erase(Precision::BFloat16);
  }
  return target.hasGpu() ? std::set<Precision>() : found;
}

// The model in float32, with the judged tensors as its outputs.
Model judgedModel(const Model& model, const std::vector<NodeId>& judged, const Progress& progress) {
  const Graph& source = model.steps[0].graph;
  Graph graph;
  std::ranges::for_each(source.nodes(), [&](const NodePtr& node) { graph.add(node); });
  graph.reserveIdsBelow(source.nextId());
  for (const NodeId id : judged) {
    const auto own = std::ranges::find(source.outputs(), id, &GraphOutput::node);
    graph.addOutput({own != source.outputs().end() ? own->name : fmt::format("judged {}", id), id});
  }
  return modelOfGraph(model, std::move(graph), {}, model.disabledPasses, progress);
}

// Empty unless the outputs are one row of scores for each item.
std::vector<int64_t> topClassesOf(std::span<const Tensor> outputs) {
  std::vector<int64_t> classes;
  const TensorType& type = outputs[0].type();
  if (outputs.size() == 1 && type.dtype == DType::Float32 && type.rank() >= 2 &&
      fixedExtent(type.shape[1]) > 1 && type.elementCount() == fixedExtent(type.shape[0] * type.shape[1])) {
    const size_t width = fixedExtent(type.shape[1]);
    for (auto scores = outputs[0].values<float>(); !scores.empty(); scores = scores.subspan(width)) {
      classes.push_back(std::ranges::max_element(scores.first(width)) - scores.begin());
    }
  }
  return classes;
}

bool hasSize(const Tensor& tensor) {
  return std::ranges::any_of(std::views::iota(int64_t{0}, tensor.type().elementCount()), [&](int64_t i) {
    return std::isfinite(tensor.realAt(i)) && tensor.realAt(i) != 0;
  });
}

class Study {
 public:
  Study(const Model& model, std::span<const Sample> samples, const PrecisionOptions& options,
        CompileOptions compiling, const Progress& progress)
      : options_(options), compiling_(std::move(compiling)), stop_(progress.stop) {
    compiling_.schedules.clear();  // They belong to kernels that lowering changes.
    // A limit on size gives each build's kernels other shares.
    compiling_.cache = compiling_.maxLibraryBytes == 0 ? std::make_shared<CompileCache>() : nullptr;
    const size_t count = std::min(samples.size(), kMostSamples);
    for (size_t i = 0; i < count; ++i) {
      samples_.push_back(samples[i * samples.size() / count]);
    }
    std::ranges::move(givenBatches(model, kMostSamples), std::back_inserter(samples_));
    timed_ = samples_.size() > count ? count : 0;
    report_ = {.maxError = options.maxError,
               // The worst of more samples says more about the next input.
               .allowedError = options.maxError / (1 + 1 / std::sqrt(count)),
               .samples = count,
               .heldOut = count - std::clamp<size_t>(count / 2, 1, kSamplesForEffects),
               .weightHashes = hashesOfLargeConstants(model.steps[0].graph)};
    const Graph& imported = model.steps[0].graph;
    const Decisions decisions = findDecisions(imported);
    require(!decisions.judged.empty(), "{} computes no float tensor whose error could be bounded",
            model.file.string());
    report_.judgesInnerTensors =
        !std::ranges::equal(decisions.judged, imported.outputs(), {}, {}, &GraphOutput::node);
    exact_ = report_.judgesInnerTensors ? judgedModel(model, decisions.judged, {stop_})
                                        : withQuantization(model, {}, {stop_});
    listLayers(decisions.pinned);
  }

  PrecisionReport run(Curve curve, const Progress& progress) && {
    const std::set<Precision> precisions =
        report_.layers.empty() ? std::set<Precision>() : precisionsFor(compiling_.target);
    measureCosts(Precision::Float32, partOf(progress, 0, 0.1));
    require(std::ranges::any_of(references_ | std::views::join, hasSize),
            "the outputs for every sample are all zeros or NaNs, which show no error; give samples of real "
            "inputs");
    addLargeBatch();
    for (double done = 0; const Precision precision : precisions) {
      const double share = 0.6 / static_cast<double>(precisions.size());
      measureCosts(precision, partOf(progress, 0.1 + done * share, 0.1 + (done + 1) * share));
      ++done;
    }
    // Only now are the layers' effects known.
    for (PrecisionBuild& uniform : report_.builds) {
      uniform.spent *= marginForInt8(report_.layers, uniform.precisions);
    }
    knowsEffects_ = true;
    retreatToBound(partOf(progress, 0.7, 0.8));
    for (const double bound : curve == Curve::On ? std::span(kBoundsOfCurve) : std::span<const double>()) {
      build(sharedOut(bound * report_.allowedError), partOf(progress, 0.8, 0.9));
    }
    choose(partOf(progress, 0.9, 1));
    return std::move(report_);
  }

 private:
  // The library takes batches even if no sample is one.
  void addLargeBatch() {
    const double items = std::clamp(kSecondsForBatch / floatSeconds_, kFewestItems, kMostItems);
    Sample batch = batchOf(samples_, inputsOf(exact_), static_cast<int64_t>(items));
    if (std::ranges::equal(batch, samples_[0], {}, &Tensor::type, &Tensor::type)) {
      return;
    }
    try {
      references_.push_back(keptOutputs(libraries_[0], batch));
      samples_.push_back(std::move(batch));
    } catch (const UserError& refusal) {
      kLog.debug("the open first axes are no batch: {}", refusal.what());
    }
  }

  void listLayers(const std::set<NodeId>& pinned) {
    const Graph& top = graphBefore(exact_, kLowerPrecisionPass);
    std::map<std::string, size_t> positions;
    forEachLayer(top, [&](const Graph& graph, const Node& node, const std::string& name) {
      const auto [position, isNew] = positions.try_emplace(name, report_.layers.size());
      if (isNew) {
        report_.layers.push_back({name, node.op});
      }
      report_.layers[position->second].isPinned |=
          std::ranges::any_of(node.origins, [&](NodeId origin) { return pinned.contains(origin); });
      if (&graph != &top) {
        inner_.insert(name);
      }
    });
    for (const auto& [name, precision] : options_.fixedLayers) {
      require(positions.contains(name), "the model has no layer '{}' whose precision could be lowered", name);
    }
  }

  // Of the layers that are the study's to choose, those that `takes`.
  LayerPrecisions uniform(Precision precision, const std::function<bool(const std::string&)>& takes) const {
    LayerPrecisions precisions;
    for (const PrecisionLayer& layer : report_.layers) {
      if (precision != Precision::Float32 && !layer.isPinned && takes(layer.name)) {
        precisions[layer.name] = precision;
      }
    }
    return precisions;
  }

  // Returns its position among the report's builds.
  size_t build(const LayerPrecisions& precisions, const Progress& progress,
               const std::function<void(const Model&, Library&)>& use = {}) {
    const size_t position =
        std::ranges::find(report_.builds, precisions, &PrecisionBuild::precisions) - report_.builds.begin();
    if (position < report_.builds.size() && !use) {
      return position;
    }
    const Model model =
        precisions.empty() ? exact_ : withQuantization(exact_, {.precisions = precisions}, {stop_});
    if (position == report_.builds.size()) {
      Library& library = libraries_.emplace_back(loadCompiled(model, compiling_, progress));
      report_.builds.push_back(judge(precisions, library, progress));
    }
    if (use) {
      use(model, libraries_[position]);
    }
    return position;
  }

  PrecisionBuild judge(const LayerPrecisions& precisions, Library& library, const Progress& progress) {
    PrecisionBuild result{precisions};
    std::vector<double> errors;
    double agreeing = 0;
    double items = 0;
    for (size_t i = 0; i < samples_.size(); ++i) {
      progress.update("Running the samples", 1);
      const std::vector<Tensor> outputs = keptOutputs(library, samples_[i]);
      if (i == references_.size()) {
        references_.push_back(outputs);
      }
      result.error = std::max(result.error, errors.emplace_back(errorOf(outputs, references_[i])));
      const std::vector<int64_t> classes = topClassesOf(outputs);
      const std::vector<int64_t> wanted = topClassesOf(references_[i]);
      for (size_t item = 0; item < wanted.size(); ++item, ++items) {
        agreeing += item < classes.size() && classes[item] == wanted[item] ? 1 : 0;
      }
    }
    kLog.debug("with {} layers lowered, the errors are {::.2g}", precisions.size(), errors);
    errors.resize(report_.samples);  // The rest are batches.
    result.spent = std::max(result.error / report_.allowedError, rareErrorOf(errors) / report_.maxError) *
                   (knowsEffects_ ? marginForInt8(report_.layers, precisions) : 1);
    result.agreement = items > 0 ? std::optional(agreeing / items) : std::nullopt;
    return result;
  }

  void measureCosts(Precision precision, const Progress& progress) {
    LayerFigures seconds;
    build(uniform(precision, [](const std::string&) { return true; }), partOf(progress, 0, 0.3),
          [&](const Model& model, Library& library) {
            seconds = timeLayers(model, library, samples_[timed_], partOf(progress, 0.3, 0.4));
            floatSeconds_ = precision == Precision::Float32 ? warmUp(library, samples_[0]) : floatSeconds_;
          });
    LayerFigures effects =
        precision == Precision::Float32 ? LayerFigures() : effectsIn(precision, partOf(progress, 0.4, 1));
    for (PrecisionLayer& layer : report_.layers) {
      if (!layer.isPinned || precision == Precision::Float32) {
        layer.costs[precision] = {seconds[layer.name], effects[layer.name]};
      }
    }
  }

  LayerFigures effectsIn(Precision precision, const Progress& progress) {
    const std::span<const Sample> samples = std::span(samples_).first(report_.samples - report_.heldOut);
    std::vector<std::string> outer;
    for (const PrecisionLayer& layer : report_.layers) {
      if (!layer.isPinned && !inner_.contains(layer.name)) {
        outer.push_back(layer.name);
      }
    }
    // A run of the probe takes about as long as two of the model.
    const auto affordable =
        static_cast<int64_t>(kSecondsForEffects / (2 * floatSeconds_ * static_cast<double>(samples.size())));
    const int64_t size = ceilDiv(std::ssize(outer), std::max(affordable, kFewestGroups));
    std::vector<std::vector<std::string>> groups;
    for (int64_t first = 0; first < std::ssize(outer); first += size) {
      groups.emplace_back(outer.begin() + first, outer.begin() + std::min(first + size, std::ssize(outer)));
    }
    std::vector<double> effects =
        groups.empty() ? std::vector<double>()
                       : measureEffects(exact_, groups, precision, samples, compiling_, progress);
    // A subgraph cannot see which group is lowered, so the layers in those get a build of their own.
    if (const LayerPrecisions inner =
            uniform(precision, [&](const std::string& name) { return inner_.contains(name); });
        !inner.empty()) {
      effects.push_back(report_.builds[build(inner, partOf(progress, 1, 1))].error);
      groups.emplace_back(inner_.begin(), inner_.end());
    }
    LayerFigures figures;
    for (size_t group = 0; group < groups.size(); ++group) {
      for (const std::string& name : groups[group]) {
        figures[name] = effects[group] / std::sqrt(groups[group].size());
      }
    }
    return figures;
  }

  void retreatToBound(const Progress& progress) {
    double aim = report_.allowedError;
    std::optional<LayerPrecisions> tooMuch;
    for (int retreat = 0; retreat <= kMostRetreats; ++retreat) {
      const LayerPrecisions precisions = sharedOut(retreat < kMostRetreats ? aim : 0);
      const double spent = report_.builds[build(precisions, progress)].spent;
      if (spent <= 1) {
        advanceBetween(precisions, tooMuch.value_or(precisions), progress);
        return;
      }
      tooMuch = precisions;
      aim = estimateError(report_.layers, precisions) *
            std::min(kAimBelow / spent, retreat == 0 ? kAimBelow : 0.5);
    }
  }

  // A retreat may have gone much further than it had to.
  void advanceBetween(LayerPrecisions within, LayerPrecisions tooMuch, const Progress& progress) {
    for (int advance = 0; advance < kMostAdvances; ++advance) {
      const LayerPrecisions between = sharedOut(
          std::midpoint(estimateError(report_.layers, within), estimateError(report_.layers, tooMuch)));
      if (estimateSeconds(report_.layers, between) >= kClearGain * estimateSeconds(report_.layers, within)) {
        return;
      }
      (report_.builds[build(between, progress)].isWithinBound() ? within : tooMuch) = between;
    }
  }

  LayerPrecisions sharedOut(double error) const {
    return shareOutError(report_.layers, options_.fixedLayers, error);
  }

  // All the builds are timed in turns, since the sum of their layers' times leaves out what fusion gains.
  void choose(const Progress& progress) {
    std::vector<Library*> entrants;
    std::ranges::for_each(libraries_, [&](Library& library) { entrants.push_back(&library); });
    const std::vector<TimeStatistics> times = timeLibraries(entrants, samples_[timed_], 0, progress);
    std::vector<size_t> kept;
    for (size_t i = 0; PrecisionBuild & each : report_.builds) {
      each.seconds = times[i].median;
      const auto isKept = [&](const auto& fixed) { return each.precisionOf(fixed.first) == fixed.second; };
      if (std::ranges::all_of(options_.fixedLayers, isKept)) {
        kept.push_back(i);
      }
      ++i;
    }
    std::ranges::sort(kept, {}, [&](size_t i) { return std::pair(report_.builds[i].error, i); });
    // It is over the bound only if the user's own choices are.
    report_.chosen = kept.empty() ? 0 : kept[0];
    for (const size_t i : kept) {
      if (report_.builds[i].isWithinBound() &&
          report_.builds[i].seconds < kClearGain * report_.builds[report_.chosen].seconds) {
        report_.chosen = i;
      }
    }
  }

  const PrecisionOptions& options_;
  CompileOptions compiling_;
  std::stop_token stop_;
  std::vector<Sample> samples_;
  size_t timed_ = 0;  // Among them.
  Model exact_;
  std::set<std::string> inner_;  // The layers that lie in a subgraph.
  double floatSeconds_ = 0;
  bool knowsEffects_ = false;
  PrecisionReport report_;
  std::deque<Library> libraries_;                // One for each of its builds.
  std::vector<std::vector<Tensor>> references_;  // By sample.
};

}  // namespace

PrecisionReport studyPrecision(const Model& model, std::span<const Sample> samples,
                               const PrecisionOptions& options, const CompileOptions& compiling, Curve curve,
                               const Progress& progress) {
  PrecisionOptions checked = options;
  checkFields(fieldsOf(checked));
  requireRunnable(compiling.target,
                  "a bound on the error is checked on the library itself. Choose on a machine that can, with "
                  "--save-quantization, or use --precision");
  graphBefore(model, kLowerPrecisionPass);
  return Study(model, samples, options, compiling, progress).run(curve, progress);
}

}  // namespace hone
