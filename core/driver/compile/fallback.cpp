#include "driver/compile/fallback.h"

#include <algorithm>
#include <unordered_map>

#include "driver/compile/task_sketches.h"
#include "driver/model/kernel_key.h"
#include "graph/control.h"
#include "kernel/text.h"

namespace hone {
namespace {

// A kernel's node has the name of the layer that it is built around. With the type of its largest weight,
// that tells which kernel of the other graph reads that weight. Empty if it has none.
std::string layerOf(const Model& model, NodeId id) {
  const Node& node = graphHolding(model.finalGraph(), id)->node(id);
  const std::vector<Parameter>& parameters = node.call().kernel->parameters;
  const auto largest = std::ranges::max_element(
      parameters, {}, [](const Parameter& each) { return each.isWeight ? each.type.byteCount() : -1; });
  return largest != parameters.end() && largest->isWeight ? node.name + ": " + toText(largest->type) : "";
}

std::string textAtAnySize(const Task& task) {
  SymbolValues estimates = estimatesOf(*task.general);
  std::ranges::for_each(estimates, [](auto& estimate) { estimate.second = 1; });
  return "any size\n" + toText(withEstimates(*task.general, estimates));
}

void takeOutSharedTasks(ScheduledFallback& fallback, const Model& main) {
  std::unordered_map<std::string, size_t> positions;
  for (size_t i = 0; i < main.tasks.size(); ++i) {
    positions.insert({{toText(*main.tasks[i].general), i}, {textAtAnySize(main.tasks[i]), i}});
  }
  std::vector<Task> own;
  for (Task& task : fallback.model.tasks) {
    auto shared = positions.find(toText(*task.general));
    shared = shared != positions.end() ? shared : positions.find(textAtAnySize(task));
    if (shared != positions.end()) {
      std::ranges::for_each(task.nodes, [&](NodeId id) { fallback.sharedTasks[id] = shared->second; });
    } else {
      own.push_back(std::move(task));
    }
  }
  fallback.model.tasks = std::move(own);
}

}  // namespace

ScheduledFallback scheduleFallback(Model fallback, const Model& main,
                                   std::span<const ChosenSchedule> schedules, const Target& target,
                                   const std::stop_token& stop) {
  ScheduledFallback result{std::move(fallback)};
  takeOutSharedTasks(result, main);
  std::unordered_map<std::string, const Schedule*> byLayer;
  for (size_t task = 0; task < main.tasks.size(); ++task) {
    for (const NodeId id : main.tasks[task].nodes) {
      byLayer.emplace(layerOf(main, id), &schedules[task].schedule);
    }
  }
  byLayer.erase("");
  CompileOptions options{.target = target.withoutGpu()};
  for (Task& task : result.model.tasks) {
    // Few runs come here, and a schedule for large sizes is fair at all of them.
    task.variants = {{.sizes = task.variants.back().sizes}};
    const auto twin = byLayer.find(layerOf(result.model, task.nodes.front()));
    if (twin == byLayer.end() || isForGpu(*twin->second)) {
      continue;
    }
    if (const std::vector<Sketch> sharing =
            sketchesBeside(*twin->second, task, task.typical(), options.target, false);
        !sharing.empty()) {
      options.schedules[keyOf(task)] = withGeneralDefault(sharing, *task.general)[0].guessed();
    }
  }
  result.variants = chooseVariants(result.model, options, stop);
  return result;
}

}  // namespace hone
