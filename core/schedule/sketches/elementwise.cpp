#include <algorithm>

#include "expr/traverse.h"
#include "schedule/sketches/rules.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr double kReuseWorthStoring = 1.5;
constexpr int64_t kMaxInlinedNodes = 2000;
constexpr int64_t kTasksWanted = 32;
// Larger bodies hide the loop's own cost without being unrolled.
constexpr int64_t kSmallBodyNodes = 60;

bool isCostly(const Expr& body) {
  return anyNode(body, [](const Expr& node) {
    return isTranscendental(node->op) || node->op == Op::Sqrt || (node->op == Op::Div && isFloat(node->type));
  });
}

bool isWorthStoring(const Kernel& kernel, const Stage& stage) {
  const double points = std::max(pointCount(stage.axes), 1.0);
  double reads = 0;
  for (const Stage* reader : kernel.readersOf(stage.name)) {
    const double readerPoints = pointCount(reader->allAxes());
    const auto loads = std::ranges::count_if(loadsOf(reader->body),
                                             [&](const Expr& load) { return load->name == stage.name; });
    if ((reader->isReduction() && readerPoints > kReuseWorthStoring * points) ||
        nodeCount(reader->body) + loads * nodeCount(stage.body) > kMaxInlinedNodes) {
      return true;
    }
    reads += readerPoints;
  }
  return isCostly(stage.body) && reads > kReuseWorthStoring * points;
}

// Vectorises the last axis that has any length, and returns the loops outside that, outermost first.
Words vectorizeContiguousAxis(SketchWriter& writer, const Stage& stage, const std::vector<int64_t>& sizes) {
  const auto last =
      std::find_if(stage.axes.rbegin(), stage.axes.rend(), [](const Axis& a) { return a.extent != 1; });
  if (last == stage.axes.rend()) {
    return {};
  }
  Words loops;
  for (const Axis& axis : stage.axes) {
    if (&axis != &*last) {
      loops.push_back(axis.name);
    }
  }
  loops = loops + writer.split(stage.name, last->name, sizes);
  if (last != stage.axes.rbegin()) {
    writer.write("reorder", stage.name, loops);
  }
  writer.write("vectorize", stage.name, {loops.back()});
  loops.pop_back();
  return loops;
}

int64_t vectorsPerStep(const Stage& stage) {
  return nodeCount(stage.body) <= kSmallBodyNodes && !isCostly(stage.body) ? 4 : 1;
}

}  // namespace

bool onlyMovesData(const Stage& stage) {
  return !stage.isReduction() && !anyNode(stage.body, [](const Expr& node) {
    return isFloat(node->type) && (isBinary(node->op) || isUnary(node->op));
  });
}

Schedule inlineCheapStages(ScheduleState& state) {
  Schedule steps;
  // From the output back, so that each decision sees the readers as they will finally be.
  for (size_t position = state.kernel().stages.size() - 1; position-- > 0;) {
    const Stage& stage = state.kernel().stages[position];
    if (!stage.isReduction() && !isWorthStoring(state.kernel(), stage)) {
      steps.steps.push_back({"inline", {stage.name}});
      state.apply(steps.steps.back());
      position = std::min(position, state.kernel().stages.size() - 1);
    }
  }
  return steps;
}

void scheduleWhole(SketchWriter& writer, const Stage& stage, const Target& target) {
  const int64_t step =
      floatLanes(target) * writer.choose(stage.name + ".vectors", {1, 2, 4, 8}, vectorsPerStep(stage));
  const double cycles = pointCount(stage.axes) * static_cast<double>(nodeCount(stage.body)) / 16;
  const bool usesThreads = writer.chooseWhether(stage.name + ".parallel", cycles > kCyclesWorthThreads);

  std::vector<int64_t> extents;
  std::ranges::for_each(stage.axes, [&](const Axis& axis) { extents.push_back(fixedExtent(axis.extent)); });
  const auto last =
      std::find_if(extents.rbegin(), extents.rend(), [](int64_t extent) { return extent != 1; });
  if (last == extents.rend() || product(extents) == 0) {
    return;
  }
  const int64_t length = *last;
  extents.erase(std::next(last).base());
  // Threads take the outer axes, and blocks of the contiguous one too if those are too few.
  size_t parallelLoops = 0;
  int64_t tasks = 1;
  while (parallelLoops < extents.size() && tasks < kTasksWanted) {
    tasks *= extents[parallelLoops++];
  }
  std::vector<int64_t> sizes{step};
  if (usesThreads && tasks < kTasksWanted) {
    sizes.insert(sizes.begin(), roundUp(ceilDiv(length, ceilDiv(kTasksWanted, tasks)), step));
    ++parallelLoops;
  }
  Words loops = vectorizeContiguousAxis(writer, stage, sizes);
  loops.resize(usesThreads ? parallelLoops : 0);
  writer.write("parallel", stage.name, loops);
}

void scheduleInside(SketchWriter& writer, const Stage& stage, const Attachment& place, const Target& target) {
  writer.write("compute_at", stage.name, {place.stage, place.loop});
  vectorizeContiguousAxis(writer, stage, {floatLanes(target) * vectorsPerStep(stage)});
}

}  // namespace hone
