#include "sketch/cpu/plain_nest.h"

#include <algorithm>
#include <numeric>

#include "schedule/state.h"
#include "sketch/cpu/inner_loops.h"

namespace hone {
namespace {

struct NestLoop {
  std::string name;
  bool isReduce = false;
  bool repeats = false;
};

Words namesOf(const std::vector<NestLoop>& loops) {
  Words names(loops.size());
  std::ranges::transform(loops, names.begin(), &NestLoop::name);
  return names;
}

// Stores each weight that only this stage reads with the vector axis last, in runs of `length`.
void packWeights(SketchWriter& writer, const Kernel& kernel, const Stage& stage, const NestPlan& plan,
                 const Axis& vectorAxis, int64_t length) {
  const std::vector<Axis> axes = stage.allAxes();
  const std::vector<Expr> reads = loadsOf(stage.body);
  for (const Expr& read : reads) {
    const Parameter* weight = kernel.findParameter(read->name);
    const auto isNewAxis = [&](const Expr& index) {
      return index->op == Op::Var && std::ranges::count(read->args, index) == 1;
    };
    if (weight == nullptr || !weight->isWeight || read->args.size() < 2 ||
        !std::ranges::all_of(read->args, isNewAxis) ||
        std::ranges::count(read->args, vectorAxis.index()) == 0 || kernel.readersOf(read->name).size() != 1 ||
        std::ranges::count(reads, read->name, [](const Expr& each) { return each->name; }) != 1) {
      continue;
    }
    std::vector<AxisLevel> walk;
    for (const size_t axis : plan.order) {
      walk.push_back({axes[axis].name, axes[axis].name == vectorAxis.name ? length : 1});
    }
    walk.push_back({vectorAxis.name});
    packWeight(writer, read, walk);
  }
}

}  // namespace

NestPlan baselinePlan(const Stage& stage) {
  const size_t axes = stage.allAxes().size();
  NestPlan plan{.order = std::vector<size_t>(axes),
                .tiles = std::vector<int64_t>(axes),
                .parallelLoops = stage.scatter ? 0 : 1,
                .isVectorized = !stage.scatter};
  std::iota(plan.order.begin(), plan.order.end(), 0);
  return plan;
}

Words writeNest(SketchWriter& writer, const Kernel& kernel, const Stage& stage, const NestPlan& plan,
                const Target& target) {
  const std::vector<Axis> axes = stage.allAxes();
  const auto isReduce = [&](size_t axis) { return axis >= stage.axes.size(); };
  std::vector<size_t> longAxes;  // Innermost first, as is the next.
  std::vector<size_t> spatial;
  std::copy_if(plan.order.rbegin(), plan.order.rend(), std::back_inserter(longAxes),
               [&](size_t axis) { return fixedExtent(axes[axis].extent) > 1; });
  std::ranges::copy_if(longAxes, std::back_inserter(spatial), [&](size_t axis) { return !isReduce(axis); });

  // What each axis keeps for the very inside of the nest.
  std::vector<int64_t> inner(axes.size(), 1);
  const bool hasVectors = plan.isVectorized && !spatial.empty();
  if (hasVectors) {
    inner[spatial[0]] = floatLanes(target) * plan.vectors;
  }
  if (spatial.size() > 1) {
    inner[spatial[1]] = plan.jam;
  }
  if (!longAxes.empty() && inner[longAxes[0]] == 1) {
    inner[longAxes[0]] = plan.unroll;
  }

  std::vector<NestLoop> loops;
  std::vector<NestLoop> points;
  Words unrolled;
  Words vectorized;
  for (const size_t axis : plan.order) {
    const int64_t extent = fixedExtent(axes[axis].extent);
    const int64_t tile = plan.tiles[axis] > inner[axis] && plan.tiles[axis] < extent ? plan.tiles[axis] : 0;
    std::vector<int64_t> sizes{tile, inner[axis]};
    std::erase_if(sizes, [](int64_t size) { return size <= 1; });
    const Words levels = writer.split(stage.name, axes[axis].name, sizes);
    if (tile != 0) {
      loops.push_back({levels[0], isReduce(axis), true});
    }
    points.push_back({levels[tile != 0 ? 1 : 0], isReduce(axis), extent > inner[axis]});
    if (inner[axis] > 1) {
      Words& list = hasVectors && axis == spatial[0] ? vectorized : unrolled;
      list.insert(isReduce(axis) ? list.begin() : list.end(), levels.back());
    }
  }
  loops.insert(loops.end(), points.begin(), points.end());
  if (const Words order = namesOf(loops) + unrolled + vectorized;
      !stage.scatter || order.size() > axes.size() || !std::ranges::is_sorted(plan.order)) {
    writer.reorder(stage.name, order);
  }
  writer.unroll(stage.name, unrolled);
  if (!vectorized.empty()) {
    writer.vectorize(stage.name, vectorized[0]);
  }

  const auto lastSpatial =
      std::find_if(loops.rbegin(), loops.rend(), [](const NestLoop& loop) { return !loop.isReduce; });
  if (lastSpatial != loops.rbegin()) {
    writer.cacheWrite(stage.name, lastSpatial.base()->name);
  }
  Words parallel;
  int64_t wanted = plan.parallelLoops;
  for (auto loop = loops.begin(); loop != loops.end() && !loop->isReduce && wanted > 0; ++loop) {
    parallel.push_back(loop->name);
    wanted -= loop->repeats ? 1 : 0;
  }
  writer.parallel(stage.name, parallel);
  if (hasVectors && !stage.scatter) {
    packWeights(writer, kernel, stage, plan, axes[spatial[0]], inner[spatial[0]]);
  }
  std::erase_if(loops, [](const NestLoop& loop) { return !loop.repeats; });
  return namesOf(loops);
}

}  // namespace hone
