#include "sketch/cpu/rfactor.h"

#include <algorithm>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "schedule/steps/fuse.h"
#include "schedule/steps/rfactor.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kBlocksWanted = 16;
constexpr int64_t kShortestBlock = 4096;
// Fewer rows than this do not keep threads busy, nor repay transposing an operand.
constexpr double kFewRows = 4;
constexpr double kFewVectors = 16;
constexpr double kManyResults = 64;
constexpr int64_t kVectorsOfShortRow = 16;
constexpr int64_t kMostSharedRows = 8;

// How many leading axes all the stages have in common, each reading the others only at its own position.
size_t sharedAxes(const std::vector<Stage>& stages) {
  const std::vector<Axis>& axes = stages.back().axes;
  size_t count = axes.size();
  for (const Stage& stage : stages) {
    count = std::ranges::mismatch(std::span(axes).first(count), stage.axes, {}, &Axis::extent, &Axis::extent)
                .in2 -
            stage.axes.begin();
  }
  for (const Stage& stage : stages) {
    const VariableBounds bounds = axisBounds(stage);
    for (const Expr& read : loadsOf(stage.body)) {
      const bool isStage = std::ranges::count(stages, read->name, &Stage::name) != 0;
      for (size_t axis = 0; isStage && axis < count; ++axis) {
        count = simplify(read[axis], bounds) == simplify(stage.axes[axis].index(), bounds) ? count : axis;
      }
    }
  }
  return count;
}

// Whether its first axis only picks one of several formulas.
bool stacksResults(const Stage& stage) {
  return stage.axes.size() > 2 && !stage.isReduction() && stage.axes[0].extent.asInteger() &&
         stage.body->op == Op::Select && stage.body[0] == equal(stage.axes[0].index(), 0) &&
         std::ranges::none_of(loadsOf(stage.body),
                              [&](const Expr& read) { return usesVariable(read, stage.axes[0].name); });
}

// Applies an rfactor of any sizes, to learn the names that it gives.
Stage partialOf(ScheduleState& state, const std::string& stage, const std::string& axis) {
  state.apply(RfactorStep{.stage = stage, .axisName = axis});
  return state.stage(state.stage(stage).body->name);
}

// Keeps the vectors of `inner` rows, which are among the stage's axes, in registers for the whole reduction.
Words writeAccumulation(SketchWriter& writer, const Stage& stage, const Words& inner, const Words& reduce) {
  Words outer = namesOf(std::span(stage.axes).first(stage.axes.size() - 1));
  std::erase_if(outer, [&](const std::string& loop) { return std::ranges::count(inner, loop) != 0; });
  writer.reorder(stage.name, outer + reduce + inner + Words{stage.axes.back().name});
  writer.unroll(stage.name, inner);
  writer.vectorize(stage.name, stage.axes.back().name);
  writer.cacheWrite(stage.name, reduce[0]);
  return outer;
}

}  // namespace

RfactorRule::RfactorRule(const Kernel& kernel, const Target& target) : target_(target) {
  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  for (const Stage& stage : kernel.stages) {
    if (!precomputed.contains(stage.name)) {
      stages_.push_back(stage);
      cycles_ += pointCount(stage.allAxes()) * static_cast<double>(nodeCount(stage.body)) / 16;
      if (!stage.reduceAxes.empty() && pointCount(stage.allAxes()) != 0) {
        addReduction(kernel, stage);
      }
    }
  }
  if (!applies() || std::ranges::count_if(stages_, &Stage::isReduction) != std::ssize(reductions_)) {
    return;
  }
  if (std::vector<Axis>& axes = stages_.back().axes; stacksResults(stages_.back())) {
    partAxis_ = axes[0].name;
    axes.erase(axes.begin());
  }
  const std::vector<Axis> shared(stages_.back().axes.begin(),
                                 stages_.back().axes.begin() + static_cast<ptrdiff_t>(sharedAxes(stages_)));
  for (size_t axis = 0; axis < shared.size() && pointCount(shared) >= kFewRows; ++axis) {
    rowAxis_ = shared[axis].extent != 1 ? axis : rowAxis_;
  }
}

void RfactorRule::addReduction(const Kernel& kernel, const Stage& stage) {
  const std::vector<Expr> reads = loadsOf(stage.body);
  const auto stridesAlong = [&](const Axis& axis) {
    std::vector<int64_t> strides(reads.size());
    std::ranges::transform(reads, strides.begin(), [&](const Expr& read) {
      return strideOf(kernel, stage, read, axis).value_or(-1);
    });
    return strides;
  };
  // The innermost long axis, and those outside it that carry on where it ends.
  auto inner = std::find_if(stage.reduceAxes.rbegin(), stage.reduceAxes.rend(),
                            [](const Axis& a) { return a.extent != 1; });
  if (inner == stage.reduceAxes.rend()) {
    return;
  }
  const std::vector<int64_t> strides = stridesAlong(*inner);
  Reduction reduction{.name = stage.name, .axis = inner->name, .length = fixedExtent(inner->extent)};
  auto outer = inner + 1;
  for (; outer != stage.reduceAxes.rend() &&
         std::ranges::equal(stridesAlong(*outer), strides, {}, {},
                            [&](int64_t stride) { return stride * reduction.length; });
       ++outer) {
    reduction.length *= fixedExtent(outer->extent);
  }
  const int64_t lanes = floatLanes(target_);
  if (reduction.length < lanes ||
      !std::ranges::all_of(strides, [](int64_t stride) { return stride == 0 || stride == 1; })) {
    return;
  }

  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  std::vector<Axis> results = stage.axes;
  std::erase_if(results, [](const Axis& axis) { return axis.extent == 1; });
  const bool isNarrow = pointCount(results) < static_cast<double>(lanes);
  const auto isGathered = [&](const Expr& read) {
    const int64_t stride = strideOf(kernel, stage, read, results.back()).value_or(-1);
    // The tiled rule packs a weight, and copies what the rows of the result share.
    const Axis* rows = results.size() > 1 ? &results[results.size() - 2] : nullptr;
    const bool isShared =
        rows != nullptr && !usesVariable(read, rows->name) && pointCount({*rows}) >= kFewRows;
    return stride != 0 && stride != 1 && !precomputed.contains(read->name) && !isShared;
  };
  const bool isBetter = isNarrow || std::ranges::any_of(reads, isGathered);
  if (!isBetter && fixedExtent(results.back().extent) >= 2 * lanes) {
    return;
  }
  isPreferred_ |= isBetter && reduction.length >= 2 * lanes;

  ScheduleState state(kernel);
  for (++inner; inner != outer; ++inner) {
    reduction.fusions.emplace_back(FuseStep{stage.name, inner->name, reduction.axis});
    state.apply(reduction.fusions.back());
    reduction.axis = state.stage(stage.name).reduceAxes[stage.reduceAxes.rend() - inner - 1].name;
  }
  reduction.partial = partialOf(state, stage.name, reduction.axis);
  reduction.folded = partialOf(state, stage.name, reduction.partial.axes.back().name);
  reduction.total = state.stage(stage.name);
  reductions_.push_back(std::move(reduction));
}

std::set<std::string> RfactorRule::stagesCovered() const {
  std::set<std::string> names;
  std::ranges::for_each(reductions_, [&](const Reduction& reduction) { names.insert(reduction.name); });
  if (rowAxis_) {
    std::ranges::for_each(stages_, [&](const Stage& stage) { names.insert(stage.name); });
  }
  return names;
}

// Where a few neighbours along an outer axis read the same long operand, as a group's heads read its keys.
std::optional<RfactorRule::SharedRows> RfactorRule::sharedRowsOf(const Stage& partial, const Axis& last) {
  for (const Expr& read : loadsOf(partial.body)) {
    for (const Axis& axis : partial.axes) {
      const int64_t group =
          usesVariable(read, last.name) && axis.name != last.name ? groupSizeOf(read, axis) : 0;
      if (group > 1 && group <= kMostSharedRows) {
        return SharedRows{axis.name, group};
      }
    }
  }
  return std::nullopt;
}

void RfactorRule::writeReduction(SketchWriter& writer, const Reduction& reduction, const SharedRows& rows,
                                 const std::optional<Attachment>& place) const {
  const int64_t lanes = floatLanes(target_);
  std::vector<int64_t> widths{1};
  while (widths.back() < 8 && 2 * widths.back() * lanes <= reduction.length) {
    widths.push_back(2 * widths.back());
  }
  // Enough accumulators to hide the latency of adding to one, and no more than there are registers for.
  const int64_t wanted = writer.choose(
      "reduce_vectors", widths, largestWithin(widths, std::min<int64_t>(4, reduction.length / lanes / 4)));
  const int64_t vectors =
      std::min(wanted, largestWithin(widths, target_.vectorRegisters * 3 / 4 / rows.count));
  const std::vector<int64_t> counts =
      blockChoices(place ? 1 : std::min(reduction.length / kShortestBlock, 4 * kBlocksWanted));
  const int64_t blocks = writer.choose("reduce_threads", counts, largestWithin(counts, kBlocksWanted));
  const int64_t unroll = writer.choose("unroll", {1, 2, 4}, 1);

  std::ranges::for_each(reduction.fusions, [&](const Step& step) { writer.append(step); });
  const int64_t blockSize = roundUp(ceilDiv(reduction.length, blocks), vectors * lanes);
  writer.append(RfactorStep{reduction.name, reduction.axis,
                            blocks > 1 ? std::optional(blockSize) : std::nullopt, vectors * lanes});
  writer.append(RfactorStep{reduction.name, reduction.partial.axes.back().name, std::nullopt, lanes});

  const Stage& partial = reduction.partial;
  const Words inner(rows.axis.empty() ? 0 : 1, rows.axis);
  Words reduce = namesOf(partial.reduceAxes);
  if (unroll > 1) {
    std::erase(reduce, reduction.axis);
    reduce = reduce + writer.split(partial.name, reduction.axis, {unroll});
    writer.unroll(partial.name, {reduce.back()});
  }
  const Words outer = writeAccumulation(writer, partial, inner, reduce);
  writeAccumulation(writer, reduction.folded, inner, namesOf(reduction.folded.reduceAxes));
  writer.unroll(reduction.folded.name, {reduction.folded.reduceAxes.back().name});
  writer.unroll(reduction.name, {reduction.total.reduceAxes.back().name});
  writer.cacheWrite(reduction.name, reduction.total.reduceAxes[0].name);
  if (!place && writer.chooseWhether("parallel", cycles_ > kCyclesWorthThreads)) {
    writer.parallel(partial.name, outer);
  }
}

// The partial results are many times the size of the results, so they are all stored only if those are few.
void RfactorRule::writeAlone(SketchWriter& writer, const Reduction& reduction) const {
  const Stage& total = reduction.total;
  if (pointCount(total.axes) < kManyResults) {
    return writeReduction(writer, reduction, {}, std::nullopt);
  }
  // A vector of results is finished at once, which spares each its own sum across the lanes. Finding a
  // task's place takes divisions, which a short sum would notice.
  const int64_t lanes = floatLanes(target_);
  const Axis& last =
      *std::find_if(total.axes.rbegin(), total.axes.rend(), [](const Axis& a) { return a.extent != 1; });
  const Attachment place{total.name, last.name + ".1"};
  const std::optional<SharedRows> shared = sharedRowsOf(reduction.partial, last);
  writeReduction(writer, reduction, shared.value_or(SharedRows()), place);
  Words outer = namesOf(total.axes);
  std::erase(outer, last.name);
  Words inner;
  if (shared) {
    const Words groups = writer.split(total.name, shared->axis, {shared->count});
    std::ranges::replace(outer, shared->axis, groups[0]);
    inner.push_back(groups[1]);
  }
  const Words along =
      writer.split(total.name, last.name, {roundUp(ceilDiv(kShortestBlock, reduction.length), lanes), lanes});
  outer.push_back(along[0]);
  writer.reorder(total.name, outer + Words{along[1]} + inner + namesOf(total.reduceAxes) + Words{along[2]});
  writer.vectorize(total.name, along[2]);
  writer.computeAt(reduction.partial.name, place);
  writer.computeAt(reduction.folded.name, place);
  if (writer.chooseWhether("parallel", cycles_ > kCyclesWorthThreads)) {
    writer.parallel(total.name, outer);
  }
}

void RfactorRule::write(SketchWriter& writer) const {
  if (!rowAxis_) {
    std::ranges::for_each(reductions_, [&](const Reduction& reduction) { writeAlone(writer, reduction); });
    return;
  }
  const Stage& output = stages_.back();
  const Axis& rowAxis = output.axes[*rowAxis_];
  std::vector<int64_t> choices{1, 2, 3, 4, 6, 8};
  std::erase_if(choices, [&](int64_t rows) { return rows > fixedExtent(rowAxis.extent); });
  // Rows that share an operand, as a matrix's share a vector, load it once.
  const bool sharesOperand = std::ranges::any_of(loadsOf(reductions_[0].partial.body), [&](const Expr& read) {
    return !usesVariable(read, reductions_[0].partial.axes[*rowAxis_ + 1].name);
  });
  // The sum across a vector's lanes takes longer than a short row, unless several rows share it.
  const bool isShort = reductions_[0].length <= kVectorsOfShortRow * floatLanes(target_);
  const int64_t rows = writer.choose("reduce_rows", choices,
                                     largestWithin(choices, isShort         ? 8
                                                            : sharesOperand ? 4
                                                                            : 2));
  const Attachment place{output.name, rowAxis.name + ".0"};
  std::ranges::for_each(reductions_, [&](const Reduction& reduction) {
    writeReduction(writer, reduction, {reduction.partial.axes[*rowAxis_ + 1].name, rows}, place);
  });

  const Words ofRows = writer.split(output.name, rowAxis.name, {rows});
  if (!partAxis_.empty()) {
    writer.reorder(output.name, namesOf(std::span(output.axes).first(*rowAxis_)) + ofRows + Words{partAxis_});
    writer.unroll(output.name, {partAxis_});
  }
  if (!output.isReduction() && *rowAxis_ + 1 < output.axes.size()) {
    const int64_t step = floatLanes(target_) * writer.choose("elementwise_vectors", {1, 2, 4}, 2);
    writer.vectorize(output.name, writer.split(output.name, output.axes.back().name, {step}).back());
  }
  for (const Reduction& reduction : reductions_) {
    if (const Stage& total = reduction.total; rows % kGathersAtOnce == 0 && total.name != output.name) {
      Words loops = namesOf(total.allAxes());
      std::rotate(loops.begin() + static_cast<ptrdiff_t>(*rowAxis_),
                  loops.begin() + static_cast<ptrdiff_t>(*rowAxis_) + 1, loops.end());
      writer.reorder(total.name, loops);
      writer.vectorize(total.name, loops.back());
    }
    for (const std::string& stage : {reduction.partial.name, reduction.folded.name, reduction.name}) {
      if (stage != output.name) {
        writer.computeAt(stage, place);
      }
    }
  }
  for (const Stage& stage : std::span(stages_).first(stages_.size() - 1)) {
    if (!stage.isReduction()) {
      scheduleInside(writer, stage, place, target_);
    }
  }
  if (writer.chooseWhether("parallel", cycles_ > kCyclesWorthThreads)) {
    writer.parallel(output.name, namesOf(std::span(output.axes).first(*rowAxis_)) + Words{place.loop});
  }
}

std::vector<Step> blockingSteps(const Kernel& kernel, const Target& target,
                                const std::set<std::string>& taken, bool takesProducts) {
  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  const auto lanes = static_cast<double>(floatLanes(target));
  std::vector<Step> steps;
  for (const Stage& stage : kernel.stages) {
    const bool isProduct = stage.body->op == Op::Mul && stage.body[0] != stage.body[1];
    if (stage.reduceAxes.empty() || precomputed.contains(stage.name) || taken.contains(stage.name) ||
        (isProduct && !takesProducts) || pointCount(stage.axes) > kFewVectors * lanes ||
        pointCount(stage.allAxes()) / lanes < kCyclesWorthThreads) {
      continue;
    }
    const Axis& longest = *std::ranges::max_element(
        stage.reduceAxes, {}, [](const Axis& axis) { return fixedExtent(axis.extent); });
    steps.emplace_back(
        RfactorStep{stage.name, longest.name, ceilDiv(fixedExtent(longest.extent), kBlocksWanted), 1});
  }
  return steps;
}

}  // namespace hone
