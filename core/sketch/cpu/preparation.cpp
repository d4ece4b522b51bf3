#include "sketch/cpu/preparation.h"

#include <fmt/format.h>

#include <algorithm>

#include "expr/traverse.h"
#include "schedule/steps/parallel.h"
#include "sketch/rules.h"
#include "sketch/sketch.h"

namespace hone {
namespace {

// A block of 3x3 filters of this size stays in the level 1 cache.
constexpr int kBlockRows = 32;
constexpr int kBlockColumns = 32;

// Puts a copy of the kernel's one parameter between it and the output, with `last` as its last dimension.
void readThroughCopy(Kernel& kernel, size_t last) {
  const Parameter& source = kernel.parameters[0];
  const auto rotated = [&](auto items) {
    std::rotate(items.begin() + last, items.begin() + last + 1, items.end());
    return items;
  };
  std::vector<Axis> axes;
  for (const Expr& extent : source.type.shape) {
    axes.push_back({fmt::format("d{}", axes.size()), extent});
  }
  const Stage copy{kernel.freshName("gathered"), rotated(axes), source(indicesOf(axes))};
  Expr& body = kernel.stages[0].body;
  body = replaceLoads(body, source.name, [&](const Expr& read) { return copy(rotated(read->args)); });
  kernel.stages.insert(kernel.stages.begin(), copy);
}

// A pass or two over the weights, which must mostly gather them, takes less time than compiling vectors for
// it. Finding their scales takes several.
bool isWorthVectors(const Kernel& kernel) {
  constexpr double kFewPasses = 4;
  double elements = 0;
  for (const Parameter& parameter : kernel.parameters) {
    elements += static_cast<double>(parameter.type.elementCount());
  }
  return std::ranges::any_of(kernel.stages, [&](const Stage& stage) {
    const auto isContiguous = [&](const Expr& read) {
      return strideOf(kernel, stage, read, stage.axes.back()) == 1;
    };
    return pointCount(stage.allAxes()) > kFewPasses * elements || stage.update ||
           stage.reducer == Reducer::Max ||
           (kernel.stages.size() == 1 && !stage.axes.empty() &&
            std::ranges::any_of(loadsOf(stage.body), isContiguous));
  });
}

Schedule plainSchedule(const Kernel& kernel) {
  Schedule schedule;
  for (const Stage& stage : kernel.stages) {
    if (!stage.axes.empty() && pointCount(stage.allAxes()) > kCyclesWorthThreads) {
      schedule.steps.emplace_back(ParallelStep{stage.name, {stage.axes[0].name}});
    }
  }
  return schedule;
}

}  // namespace

// A transform such as Winograd's reads the same weights for each of its points, and must gather them from
// across the source's rows. So it goes by blocks, and gathers each block once.
LoweredKernel lowerPreparation(const Kernel& preparation, const Target& target) {
  ScheduleState state(preparation);
  inlineCheapStages(state);
  Kernel kernel = state.kernel();
  const Stage output = kernel.output();
  const std::vector<Expr> reads = loadsOf(output.body);
  std::vector<std::string> moving;
  std::vector<std::string> repeating;
  for (const Axis& axis : output.axes) {
    const bool moves =
        std::ranges::any_of(reads, [&](const Expr& read) { return usesVariable(read, axis.name); });
    (moves || axis.extent == 1 ? moving : repeating).push_back(axis.name);
  }
  if (kernel.stages.size() > 1 || kernel.parameters.size() > 1 || output.isReduction() || output.update ||
      repeating.empty() || moving.size() < 2) {
    return isWorthVectors(kernel) ? lower(preparation, defaultSchedule(preparation, target))
                                  : lower(kernel, plainSchedule(kernel));
  }
  const std::vector<Expr>& indices = reads[0]->args;
  const auto along =
      std::ranges::find_if(indices, [&](const Expr& index) { return usesVariable(index, moving.back()); });
  readThroughCopy(kernel, std::min<size_t>(along - indices.begin(), indices.size() - 1));
  const Stage& copy = kernel.stages[0];
  return lower(kernel,
               parseSchedule(fmt::format(
                   R"(schedule 1
split {out} {row} {rows}
split {out} {column} {columns}
reorder {out} {outer} {column}.0 {row}.0 {repeating} {row}.1 {column}.1
vectorize {out} {column}.1
compute_at {copy} {out} {row}.0
vectorize {copy} {copyColumn}
parallel {out} {outer} {column}.0 {row}.0)",
                   fmt::arg("out", output.name), fmt::arg("copy", copy.name),
                   fmt::arg("copyColumn", copy.axes.back().name),
                   fmt::arg("outer", fmt::format("{}", fmt::join(moving.begin(), moving.end() - 2, " "))),
                   fmt::arg("repeating", fmt::format("{}", fmt::join(repeating, " "))),
                   fmt::arg("row", moving.end()[-2]), fmt::arg("column", moving.back()),
                   fmt::arg("rows", kBlockRows), fmt::arg("columns", kBlockColumns))));
}

}  // namespace hone
