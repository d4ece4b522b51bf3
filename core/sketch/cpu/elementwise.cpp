#include <algorithm>

#include "expr/linear.h"
#include "expr/symbol.h"
#include "expr/traverse.h"
#include "schedule/steps/inline.h"
#include "schedule/steps/reorder_storage.h"
#include "sketch/rules.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr double kReuseWorthStoring = 1.5;
constexpr int64_t kMaxInlinedNodes = 2000;
constexpr double kMaxUnrolledPoints = 64;
constexpr double kMaxUnrolledNodes = 12000;
constexpr int kFewOperations = 3;
constexpr int64_t kManyGathers = 4;
constexpr int64_t kTasksWanted = 32;
// Larger bodies hide the loop's own cost without being unrolled.
constexpr int64_t kSmallBodyNodes = 60;
// A body with a function such as exp waits on itself, unless several vectors take turns.
constexpr int64_t kSmallChainNodes = 300;
constexpr int64_t kChains = 4;
// In elements. A transposition reads this many cache lines side by side, until it has used them up.
constexpr int64_t kTransposedRun = 32;

bool isCostly(const Expr& body) {
  return anyNode(body, [](const Expr& node) {
    return isTranscendental(node->op) || node->op == Op::Sqrt || (node->op == Op::Div && isFloat(node->type));
  });
}

// The axes that pick among constants or terms, as `select(i == 0, ...)` does.
std::vector<Axis> selectorsOf(const Stage& stage) {
  std::vector<Axis> selectors = stage.allAxes();
  std::erase_if(selectors, [&](const Axis& axis) {
    return !anyNode(stage.body, [&](const Expr& node) {
      return node->op == Op::Eq && node[0]->isIndex && node[1]->isIndex && usesVariable(node, axis.name);
    });
  });
  return selectors;
}

bool isConstantMatrix(const Stage& stage) {
  return pointCount(stage.axes) <= kMaxUnrolledPoints && loadsOf(stage.body).empty() &&
         !selectorsOf(stage).empty();
}

// If vectors along the stage's axis `last` gather a tensor, the outer axis along which that is contiguous.
const Axis* transposedAxis(const Stage& stage, const Axis& last) {
  for (const Expr& read : loadsOf(stage.body)) {
    if (read->args.size() < 2 || !read->args.back()->isIndex || !usesVariable(read, last.name) ||
        usesVariable(read->args.back(), last.name)) {
      continue;
    }
    const Linear index = linearize(read->args.back());
    const auto along = std::ranges::find_if(stage.axes, [&](const Axis& axis) {
      return index.strideOf(axis.name) == 1 && typicalExtent(axis.extent) > 1;
    });
    if (along != stage.axes.end()) {
      return &*along;
    }
  }
  return nullptr;
}

// How many loads its formula has once every stage that is no reduction is inlined, up to `enough`.
int64_t inlinedLoads(const Kernel& kernel, const Stage& stage, int64_t enough) {
  int64_t count = 0;
  for (const Expr& read : loadsOf(stage.body)) {
    const Stage* source = kernel.findStage(read->name);
    const bool isInlined = source != nullptr && !source->isReduction() && count < enough;
    count += isInlined ? inlinedLoads(kernel, *source, enough - count) : 1;
  }
  return count;
}

// Inlined into a transposition, each of its loads would be gathered.
bool isTransposedBy(const Stage& reader, const Stage& stage) {
  const auto gathers = [&](const Expr& read) {
    return read->name == stage.name &&
           transposedAxis({.axes = reader.axes, .body = read}, reader.axes.back()) != nullptr;
  };
  return !reader.isReduction() && !reader.axes.empty() &&
         typicalExtent(reader.axes.back().extent) >= kTransposedRun &&
         std::ranges::any_of(loadsOf(reader.body), gathers);
}

// As when a group's value is spread over its channels. Vectors of that are filled lane by lane.
bool repeatsElements(const Stage& stage) {
  return stage.axes.size() <= 2 && !stage.axes.empty() &&
         std::ranges::any_of(loadsOf(stage.body),
                             [&](const Expr& read) { return groupSizeOf(read, stage.axes.back()) > 1; });
}

bool isWorthStoring(const Kernel& kernel, const Stage& stage) {
  const double points = std::max(pointCount(stage.axes), 1.0);
  double reads = 0;
  for (const Stage* reader : kernel.readersOf(stage.name)) {
    // Then the variants of a kernel all prepare its weights alike, and can share them.
    if (reader->precision != Precision::Float32 && compileTimeTensors(kernel).contains(stage.name)) {
      return true;
    }
    const double readerPoints = pointCount(reader->allAxes());
    const auto loads = std::ranges::count_if(loadsOf(reader->body),
                                             [&](const Expr& load) { return load->name == stage.name; });
    if ((reader->isReduction() && !isConstantMatrix(stage) && readerPoints > kReuseWorthStoring * points) ||
        nodeCount(reader->body) + loads * nodeCount(stage.body) > kMaxInlinedNodes ||
        (isTransposedBy(*reader, stage) && inlinedLoads(kernel, stage, kManyGathers) >= kManyGathers)) {
      return true;
    }
    reads += readerPoints;
  }
  return (isCostly(stage.body) || transposes(stage) || repeatsElements(stage)) &&
         reads > kReuseWorthStoring * points;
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
    writer.reorder(stage.name, loops);
  }
  writer.vectorize(stage.name, loops.back());
  loops.pop_back();
  return loops;
}

bool hasChain(const Stage& stage) {
  return anyNode(stage.body, [](const Expr& node) { return isTranscendental(node->op); });
}

int64_t vectorsPerStep(const Stage& stage) {
  const bool isSmall = hasChain(stage) ? nodeCount(stage.body) <= kSmallChainNodes
                                       : nodeCount(stage.body) <= kSmallBodyNodes && !isCostly(stage.body);
  return isSmall ? kChains : 1;
}

}  // namespace

Words namesOf(std::span<const Axis> axes) {
  Words names(axes.size());
  std::ranges::transform(axes, names.begin(), &Axis::name);
  return names;
}

std::optional<int64_t> strideOf(const Kernel& kernel, const Stage& stage, const Expr& read,
                                const Axis& axis) {
  const Expr address = flatIndex(read->args, kernel.typeOf(read->name).shape);
  if (!address->isIndex) {
    return usesVariable(address, axis.name) ? std::nullopt : std::optional<int64_t>(0);
  }
  return linearize(address, axisBounds(stage)).strideOf(axis.name);
}

bool onlyMovesData(const Stage& stage) {
  return !stage.isReduction() && !anyNode(stage.body, [](const Expr& node) {
    return isFloat(node->type) && (isBinary(node->op) || isUnary(node->op));
  });
}

bool transposes(const Stage& stage) {
  return !stage.axes.empty() && typicalExtent(stage.axes.back().extent) > 1 &&
         transposedAxis(stage, stage.axes.back()) != nullptr;
}

bool isCheap(const Stage& stage) {
  int operations = 0;
  forEachNode(stage.body,
              [&](const Expr& node) { operations += isFloat(node->type) && isBinary(node->op) ? 1 : 0; });
  return !stage.isReduction() && !isCostly(stage.body) && operations <= kFewOperations;
}

Schedule inlineCheapStages(ScheduleState& state) {
  Schedule steps;
  // From the output back, so that each decision sees the readers as they will finally be.
  for (size_t position = state.kernel().stages.size() - 1; position-- > 0;) {
    const Stage& stage = state.kernel().stages[position];
    if (!stage.isReduction() && !isWorthStoring(state.kernel(), stage)) {
      steps.steps.emplace_back(InlineStep{stage.name});
      state.apply(steps.steps.back());
      position = std::min(position, state.kernel().stages.size() - 1);
    }
  }
  return steps;
}

void storeSingleRowsDensely(ScheduleState& state, Schedule& steps) {
  const std::set<std::string> precomputed = compileTimeTensors(state.kernel());
  for (const Stage& stage : std::vector(state.kernel().stages)) {
    const size_t rank = stage.axes.size();
    if (rank < 2 || stage.axes.back().extent != 1 || stage.axes[rank - 2].extent == 1 || stage.update ||
        precomputed.contains(stage.name)) {
      continue;
    }
    const auto sumsOverIt = [&](const Stage* reader) {
      return reader->reduceAxes.size() == 1 &&
             std::ranges::any_of(loadsOf(reader->body), [&](const Expr& read) {
               return read->name == stage.name && read[rank - 2] == reader->reduceAxes[0].index();
             });
    };
    if (std::ranges::any_of(state.kernel().readersOf(stage.name), sumsOverIt)) {
      Words order(rank);
      std::ranges::transform(stage.axes, order.begin(), &Axis::name);
      std::swap(order[rank - 2], order[rank - 1]);
      state.apply(steps.steps.emplace_back(ReorderStorageStep{stage.name, order}));
    }
  }
}

void scheduleWhole(SketchWriter& writer, const Stage& stage, const Target& target) {
  const int64_t step =
      floatLanes(target) * writer.choose("elementwise_vectors", {1, 2, 4, 8}, vectorsPerStep(stage));
  const double cycles = pointCount(stage.axes) * static_cast<double>(nodeCount(stage.body)) / 16;
  const bool usesThreads = writer.chooseWhether("elementwise_parallel", cycles > kCyclesWorthThreads);

  std::vector<int64_t> extents;
  std::ranges::for_each(stage.axes, [&](const Axis& axis) { extents.push_back(fixedExtent(axis.extent)); });
  const auto last =
      std::find_if(extents.rbegin(), extents.rend(), [](int64_t extent) { return extent != 1; });
  if (last == extents.rend() || product(extents) == 0) {
    return;
  }
  const int64_t length = *last;
  const Axis& vectorAxis = stage.axes[extents.rend() - last - 1];
  if (const Axis* along = transposedAxis(stage, vectorAxis);
      along != nullptr && !stage.isReduction() && !stage.update && length >= floatLanes(target)) {
    Words outer;
    for (const Axis& axis : stage.axes) {
      if (&axis != along && &axis != &vectorAxis) {
        outer.push_back(axis.name);
      }
    }
    const Words across = writer.split(stage.name, vectorAxis.name, {kTransposedRun, floatLanes(target)});
    const Words down = writer.split(stage.name, along->name, {2 * kTransposedRun, kGathersAtOnce});
    outer = outer + Words{down[0], across[0]};
    writer.reorder(stage.name, outer + Words{down[1], across[1], down[2], across[2]});
    writer.unroll(stage.name, {down[2]});
    writer.vectorize(stage.name, across[2]);
    return writer.parallel(stage.name, usesThreads ? outer : Words{});
  }
  extents.erase(std::next(last).base());
  // Threads take the outer axes, and blocks of the contiguous one too if those are too few.
  size_t parallelLoops = 0;
  int64_t tasks = 1;
  while (parallelLoops < extents.size() && tasks < kTasksWanted) {
    tasks *= extents[parallelLoops++];
  }
  // Where one row has too few vectors to take turns, several rows do.
  if (const int64_t rows = step / length; rows > 1 && hasChain(stage) && parallelLoops < extents.size() &&
                                          &vectorAxis == &stage.axes.back() && !stage.isReduction()) {
    writer.unroll(stage.name,
                  {writer.split(stage.name, stage.axes.end()[-2].name, {std::min(rows, kChains)})[1]});
  }
  std::vector<int64_t> sizes{step};
  if (usesThreads && tasks < kTasksWanted) {
    sizes.insert(sizes.begin(), roundUp(ceilDiv(length, ceilDiv(kTasksWanted, tasks)), step));
    ++parallelLoops;
  }
  Words loops = vectorizeContiguousAxis(writer, stage, sizes);
  loops.resize(usesThreads ? parallelLoops : 0);
  writer.parallel(stage.name, loops);
}

bool appliesConstantMatrix(const Stage& stage) {
  std::vector<Axis> unrolled = selectorsOf(stage);
  const auto isUnrolled = [&](const Axis& axis) {
    return std::ranges::count(unrolled, axis.name, &Axis::name) != 0;
  };
  if (unrolled.empty() || stage.axes.empty() || isUnrolled(stage.axes.back()) ||
      pointCount(stage.allAxes()) == 0) {
    return false;
  }
  // Unrolled gathers make much code, and it is they that take the time.
  const auto isGathered = [&](const Expr& read) {
    return read->args.size() > 1 &&
           std::any_of(read->args.begin(), read->args.end() - 1,
                       [&](const Expr& index) { return usesVariable(index, stage.axes.back().name); });
  };
  return std::ranges::none_of(loadsOf(stage.body), isGathered) &&
         std::ranges::all_of(stage.reduceAxes, isUnrolled) && pointCount(unrolled) <= kMaxUnrolledPoints &&
         pointCount(unrolled) * static_cast<double>(nodeCount(stage.body)) <= kMaxUnrolledNodes;
}

void scheduleUnrolled(SketchWriter& writer, const Stage& stage, const Target& target) {
  const int64_t step = floatLanes(target) * writer.choose("unrolled_vectors", {1, 2}, 1);
  Words unrolled;
  std::ranges::for_each(selectorsOf(stage), [&](const Axis& axis) { unrolled.push_back(axis.name); });
  Words outer;
  for (const Axis& axis : std::span(stage.axes).first(stage.axes.size() - 1)) {
    if (std::ranges::count(unrolled, axis.name) == 0) {
      outer.push_back(axis.name);
    }
  }
  const Words last = writer.split(stage.name, stage.axes.back().name, {step});
  outer.push_back(last[0]);
  writer.reorder(stage.name, outer + unrolled + Words{last[1]});
  writer.unroll(stage.name, unrolled);
  writer.vectorize(stage.name, last[1]);
  if (!stage.reduceAxes.empty()) {
    writer.cacheWrite(stage.name, stage.reduceAxes[0].name);
  }
  if (writer.chooseWhether("unrolled_parallel", pointCount(stage.allAxes()) / 4 > kCyclesWorthThreads)) {
    writer.parallel(stage.name, outer);
  }
}

void scheduleInside(SketchWriter& writer, const Stage& stage, const Attachment& place, const Target& target) {
  writer.computeAt(stage.name, place);
  vectorizeContiguousAxis(writer, stage, {floatLanes(target) * vectorsPerStep(stage)});
}

}  // namespace hone
