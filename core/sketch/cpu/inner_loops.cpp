#include "sketch/cpu/inner_loops.h"

#include <algorithm>

#include "expr/traverse.h"
#include "schedule/steps/pack.h"
#include "schedule/steps/prefetch.h"
#include "schedule/steps/use_tiles.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kShortReduction = 9;
constexpr int64_t kMaxUnrolledSteps = 27;
constexpr int64_t kRowsThatSpill = 8;
constexpr int64_t kShortestReduceBlock = 32;

// A long innermost axis is unrolled in part, and short ones whole.
int64_t chooseUnroll(SketchWriter& writer, const std::vector<Axis>& axes, const RegisterTile& likely,
                     bool mayUnroll) {
  // Where each broadcast element is used once, LLVM accumulates into its register, and unrolled steps then
  // spill.
  const bool spills = !mayUnroll || likely.height * likely.width >= kRowsThatSpill;
  if (fixedExtent(axes.back().extent) > kShortReduction) {
    return writer.choose("unroll", {1, 2, 4, 8}, spills ? 1 : 2);
  }
  std::vector<int64_t> choices{1};
  int64_t steps = 1;
  for (auto axis = axes.rbegin();
       axis != axes.rend() && (steps *= fixedExtent(axis->extent)) <= kMaxUnrolledSteps; ++axis) {
    if (steps > choices.back()) {
      choices.push_back(steps);
    }
  }
  // More than one axis, and the elements that its steps share crowd the accumulators out of the registers.
  return writer.choose("unroll", choices,
                       !spills && choices.size() > 1 && choices[1] <= kShortReduction ? choices[1] : 1);
}

}  // namespace

InnerLoops chooseInnerLoops(SketchWriter& writer, const Stage& stage, const std::vector<RegisterTile>& ranked,
                            const InnerLoopHints& hints) {
  InnerLoops inner{.tile = chooseRegisterTile(writer, ranked)};
  inner.vectorTilesOutside = writer.chooseWhether("vector_tiles_outside", hints.vectorTilesOutside);

  const int64_t length = fixedExtent(stage.reduceAxes.back().extent);
  std::vector<int64_t> parts{1};
  while (hints.reusesOperands && hints.mayBlockReduction && hints.packedReduceBlock == 0 &&
         length / (parts.back() * 2) >= kShortestReduceBlock) {
    parts.push_back(parts.back() * 2);
  }
  const int64_t blocks = writer.choose("reduce_blocks", parts, largestWithin(parts, hints.reduceBlocks));
  inner.reduceBlock = blocks == 1 ? hints.packedReduceBlock : roundUp(ceilDiv(length, blocks), 8);
  inner.unroll = chooseUnroll(writer, stage.reduceAxes, hints.reusesOperands ? ranked[0] : RegisterTile{},
                              hints.mayUnroll);
  if (hints.hasWeights) {
    // With one pass there is none in which to fetch the next block. One row keeps up with the hardware's own.
    const int64_t distance = hints.hasOnePass && hints.reusesOperands ? 64 : 1;
    inner.prefetch = writer.choose("prefetch", {0, 1, 16, 64}, hints.prefetches ? distance : 0);
  }
  return inner;
}

Words writeReduceLoops(SketchWriter& writer, const Stage& stage, const InnerLoops& inner, const Words& outer,
                       const Words& tiles, const Words& registers) {
  const std::vector<Axis>& axes = stage.reduceAxes;
  const bool unrollsPart = inner.unroll > 1 && fixedExtent(axes.back().extent) > inner.unroll;
  ptrdiff_t unrolled = unrollsPart ? 1 : 0;
  int64_t steps = 1;
  for (auto axis = axes.rbegin(); axis != axes.rend() && (steps *= fixedExtent(axis->extent)) <= inner.unroll;
       ++axis) {
    ++unrolled;
  }
  const ptrdiff_t blockLoops = inner.reduceBlock != 0 ? 1 : 0;
  std::vector<int64_t> sizes(blockLoops, inner.reduceBlock);
  if (unrollsPart) {
    sizes.push_back(inner.unroll);
  }
  Words reduce;
  std::for_each(axes.begin(), axes.end() - 1, [&](const Axis& axis) { reduce.push_back(axis.name); });
  const Words last = writer.split(stage.name, axes.back().name, sizes);
  const Words blocks(last.begin(), last.begin() + blockLoops);
  reduce.insert(reduce.end(), last.begin() + blockLoops, last.end());

  writer.reorder(stage.name, outer + blocks + tiles + reduce + registers);
  if (inner.usesMatrixTiles) {
    writer.append(UseTilesStep{stage.name, reduce.back()});
  } else {
    writer.unroll(stage.name, Words(reduce.end() - unrolled, reduce.end()) +
                                  Words(registers.begin(), registers.end() - 1));
  }
  writer.vectorize(stage.name, registers.back());
  // A stage that is computed one tile at a time is its own accumulator.
  if (!tiles.empty()) {
    writer.cacheWrite(stage.name, reduce[0]);
  }
  return blocks;
}

std::vector<AxisLevel> walkOf(const Expr& read, const Stage& stage, size_t vectorAxis,
                              const InnerLoops& inner, int64_t vectorBlock) {
  const std::string& vectors = stage.axes[vectorAxis].name;
  std::vector<AxisLevel> walk;
  const auto add = [&](const std::string& axis, int64_t step) {
    if (usesVariable(read, axis)) {
      walk.push_back({axis, step});
    }
  };
  for (const Axis& axis : stage.axes) {
    if (axis.name != vectors) {
      add(axis.name, 1);
    }
  }
  if (inner.reduceBlock != 0) {
    add(stage.reduceAxes.back().name, inner.reduceBlock);
  }
  // With no loop between them, blocks and tiles of vectors are one run.
  if (!walk.empty() && vectorBlock < fixedExtent(stage.axes[vectorAxis].extent)) {
    walk.insert(walk.begin(), {vectors, vectorBlock});
  }
  add(vectors, inner.tile.depth);
  std::ranges::for_each(stage.reduceAxes, [&](const Axis& axis) { add(axis.name, 1); });
  add(vectors, 1);
  return walk;
}

void packWeight(SketchWriter& writer, const Expr& read, const std::vector<AxisLevel>& walk,
                const std::optional<SharedPacking>& shared) {
  if (shared && shared->step.weight == read->name) {
    return writer.append(shared->step);
  }
  std::vector<DimensionLevel> levels;
  const auto addWhere = [&](const auto& matches, int64_t step) {
    for (size_t dimension = 0; dimension < read->args.size(); ++dimension) {
      if (matches(read[dimension])) {
        levels.push_back({dimension, step});
      }
    }
  };
  addWhere([](const Expr& index) { return index->op == Op::Const; }, 1);
  for (const AxisLevel& level : walk) {
    addWhere([&](const Expr& index) { return index->name == level.axis; }, level.step);
  }
  if (!levels.empty()) {
    writer.append(PackStep{read->name, std::move(levels)});
  }
}

void prefetchWeight(SketchWriter& writer, const Stage& stage, const std::string& packed,
                    const InnerLoops& inner) {
  if (inner.prefetch != 0) {
    writer.append(
        PrefetchStep{stage.name, packed, inner.prefetch > 1 ? std::optional(inner.prefetch) : std::nullopt});
  }
}

}  // namespace hone
