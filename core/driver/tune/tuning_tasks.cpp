#include "driver/tune/tuning_tasks.h"

#include <algorithm>

#include "codegen/targets.h"
#include "driver/compile/size_limit.h"
#include "driver/compile/task_sketches.h"
#include "driver/tune/measuring.h"
#include "driver/tune/task_list.h"
#include "graph/control.h"
#include "kernel/text.h"
#include "schedule/state.h"
#include "sketch/loop_sketch.h"
#include "sketch/template.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/parallel.h"

namespace hone {
namespace {

// Of a peak that was measured with nothing else to do. No real kernel has done better.
constexpr double kAttainableShare = 0.96;

SearchSpace spaceOf(const Task& task, std::vector<Sketch> sketches, const TuneOptions& options) {
  const auto text = options.templates.find(task.name);
  if (text == options.templates.end()) {
    return SearchSpace(std::move(sketches));
  }
  const auto byDefault = [schedule = sketches[0].guessed()](const Decisions&) { return schedule; };
  try {
    return SearchSpace({{.name = "default", .instantiate = byDefault},
                        templateSketch(*task.kernel, parseSchedule(text->second), options.target)});
  } catch (const UserError& error) {
    throw UserError("in the template for {}: {}", task.name, error.what());
  }
}

// As the sketch's algorithm leaves them. A dot product's word counts as one, since it takes as long.
double multiplyAddsOf(const Kernel& kernel, const Sketch& sketch) try {
  ScheduleState state(kernel);
  std::ranges::for_each(sketch.guessed().steps, [&](const Step& step) { state.apply(step); });
  const std::set<std::string> precomputed = compileTimeTensors(state.kernel());
  double count = 0;
  for (const Stage& stage : state.kernel().stages) {
    count +=
        stage.reducer == Reducer::Sum && !precomputed.contains(stage.name) ? pointCount(stage.allAxes()) : 0;
  }
  return count;
} catch (const UserError&) {
  return INFINITY;
}

}  // namespace

TuningTasks::TuningTasks(const Model& model, const TuneOptions& options) {
  const std::vector<size_t> chosen = chosenTasks(model, options);
  const std::vector<SizeShare> shares = options.maxLibraryBytes != 0
                                            ? shareOutSize(model, options.target, options.maxLibraryBytes)
                                            : std::vector<SizeShare>{};
  std::vector<std::vector<TuningTask>> byPosition(chosen.size());
  forEachInParallel(chosen.size(), usableCores(), [&](size_t i) {
    const Task& task = model.tasks[chosen[i]];
    const auto runs = static_cast<int>(model.runsOf(task));
    std::vector<Sketch> sketches = withGeneralDefault(
        shares.empty() ? typicalSketchesOf(task, options.target) : shares[chosen[i]].sketches, *task.general);
    const Schedule byDefault = sketches[0].guessed();
    // The other sketches are made for networks' kernels, on which this one would only waste trials.
    if (model.isLoopProgram() && !options.target.hasGpu()) {
      sketches.push_back(loopSketch(*task.kernel, options.target));
    }
    byPosition[i].emplace_back(task.name, task.general, runs, spaceOf(task, std::move(sketches), options));
    // Under a limit on size, the variants must all share the typical one's weights.
    for (const Variant& variant : task.variants) {
      if (variant.kind != VariantKind::Sample || !shares.empty() || options.templates.contains(task.name)) {
        continue;
      }
      const auto kernel = std::make_shared<const Kernel>(task.kernelOf(variant));
      if (sketches = sketchesBeside(byDefault, task, variant, options.target, true); !sketches.empty()) {
        byPosition[i]
            .emplace_back(fmt::format("{}@{}", task.name, byPosition[i].size() + 1), kernel, runs,
                          SearchSpace(withGeneralDefault(std::move(sketches), *kernel)))
            .isTypical = false;
      }
    }
  });
  for (size_t i = 0; i < chosen.size(); ++i) {
    std::ranges::move(byPosition[i], std::back_inserter(tasks));
    positions.resize(tasks.size(), chosen[i]);
    if (!shares.empty()) {
      mostWeightBytes.push_back(shares[chosen[i]].weightBytes);
    }
  }
}

Experience TuningTasks::takeExperience(const TuneOptions& options) {
  Experience experience;
  if (options.resume) {
    restoreRun(tasks, TuningRecords(options.database), *options.resume, experience);
  }
  if (options.startsFromRecords()) {
    inheritRecords(tasks, TuningRecords(options.tuningRecords), options.target, options.threads, experience);
  }
  for (size_t i = 0; i < mostWeightBytes.size(); ++i) {
    TuningTask& task = tasks[i];
    std::erase_if(task.inherited, [&](const Choice& choice) {
      return bytesOfWeightForms(*task.kernel, lower(*task.kernel, task.scheduleOf(choice), options.target)) >
             mostWeightBytes[i];
    });
  }
  return experience;
}

void TuningTasks::setLimits(const Model& model, const Target& target, int threads,
                            const MachinePeaks& peaks) {
  const int64_t nearBytes = target.level2Bytes * threads;
  const auto secondsToRead = [&](int64_t bytes, int64_t bytesBetweenUses) {
    return bytesBetweenUses <= nearBytes
               ? 0
               : static_cast<double>(bytes) / (bytesBetweenUses > 2 * target.level3Bytes
                                                   ? peaks.memoryBytesPerSecond
                                                   : peaks.cacheBytesPerSecond);
  };
  const int64_t modelWeights = weightBytesOf(model);
  // A loop reads a kernel's weights again after those of its own body alone.
  std::map<const Graph*, int64_t> loopWeights;
  for (const Task& task : model.tasks) {
    for (const NodeId node : task.nodes) {
      if (model.repeats.contains(node) && model.repeats.at(node) > 1) {
        loopWeights[graphHolding(model.finalGraph(), node)] += weightBytesOf(*task.kernel);
      }
    }
  }
  forEachInParallel(tasks.size(), usableCores(), [&](size_t i) {
    TuningTask& task = tasks[i];
    double multiplyAdds = INFINITY;
    for (size_t sketch = 0; sketch < task.space.sketchCount(); ++sketch) {
      multiplyAdds = std::min(multiplyAdds, multiplyAddsOf(*task.kernel, task.space.sketch(sketch)));
    }
    const int64_t weights = weightBytesOf(*task.kernel);
    const auto loop =
        loopWeights.find(graphHolding(model.finalGraph(), model.tasks[positions[i]].nodes.at(0)));
    const int64_t data = argumentBytes(*task.kernel) - weights;
    task.leastSeconds =
        std::max(std::isinf(multiplyAdds) ? 0 : 2 * multiplyAdds / peaks.flopsPerSecond,
                 secondsToRead(weights, loop == loopWeights.end() ? modelWeights : loop->second) +
                     secondsToRead(data, data)) /
        kAttainableShare;
  });
}

std::string graphFingerprintOf(const Model& model) {
  const Model plain = withRecordedChoices(model, {});
  uint64_t sum = 0;  // Two exports of a model may reach its kernels in another order.
  for (const Task& task : plain.tasks) {
    sum += hashCombine(hashText(toText(*task.kernel)), plain.runsOf(task));
  }
  return fmt::format("{:016x}", sum);
}

}  // namespace hone
