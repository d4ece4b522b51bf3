#include <algorithm>

#include "expr/traverse.h"
#include "schedule/sketches/rules.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

enum Placement : uint8_t { kWhole, kPerBlock, kInlined };

constexpr int64_t kMaxUnrolledSteps = 9;
constexpr int64_t kShortestReduceBlock = 32;
// With fewer blocks than this, threads cannot share them out evenly.
constexpr int64_t kBlocksForBalance = 12;

bool isPackable(const Expr& load, const Axis& vectorAxis) {
  const auto isPlain = [](const Expr& index) { return index->op == Op::Var || index->op == Op::Const; };
  return load->args.size() > 1 && std::ranges::all_of(load->args, isPlain) &&
         std::ranges::count(load->args, vectorAxis.index()) == 1;
}

}  // namespace

struct ReductionRule::Plan {
  RegisterTile tile;
  int64_t rowBlock = 0;  // In elements, along the outer of the tile's row axes.
  int64_t vectorBlock = 0;
  int64_t reduceBlock = 0;  // Along the last reduction axis; 0 for all of it.
  bool vectorBlocksOutside = false;
  bool vectorTilesOutside = false;
  int64_t unroll = 1;  // The most steps of the reduction in one iteration.
  bool prefetches = false;
  bool usesThreads = false;
  std::vector<Placement> placements;  // For each producer.
};

// A stage's spatial loops by level, each outermost first.
struct ReductionRule::Nest {
  Words blocks;
  Words tiles;
  Words registers;  // The vectorized loop is the last.
};

ReductionRule::ReductionRule(const Kernel& kernel, const Stage& reduction, bool outputIsFree,
                             const Target& target)
    : target_(target), reduction_(reduction), host_(reduction) {
  std::vector<size_t> longAxes;
  for (size_t axis = 0; axis < reduction.axes.size(); ++axis) {
    if (reduction.axes[axis].extent != 1) {
      longAxes.insert(longAxes.begin(), axis);
    }
  }
  if (longAxes.empty() || reduction.reduceAxes.empty() || pointCount(reduction.allAxes()) == 0) {
    return;
  }
  const auto longAxis = [&](size_t i) {
    return i < longAxes.size() ? std::optional(longAxes[i]) : std::nullopt;
  };
  axes_ = {longAxis(2), longAxis(1), longAxes[0]};
  tiles_ = rankRegisterTiles(reduction, axes_, target);
  if (outputIsFree && kernel.readersOf(reduction.name) == std::vector{&kernel.output()} &&
      readsElementwise(kernel.output(), reduction)) {
    host_ = kernel.output();
  }

  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  const Axis& vectorAxis = reduction.axes[axes_.vector];
  std::set<std::string> seen;
  for (const Expr& load : loadsOf(reduction.body)) {
    if (!seen.insert(load->name).second) {
      continue;
    }
    const bool isPrivate = kernel.readersOf(load->name).size() == 1;
    const bool isWeight = precomputed.contains(load->name);
    (isWeight ? weightBytes_ : dataBytes_) += kernel.typeOf(load->name).byteCount();
    sharesData_ |= !usesVariable(load, vectorAxis.name);
    if (isWeight && isPrivate && isPackable(load, vectorAxis)) {
      weights_.emplace_back(load, kernel.freshName(load->name + "_packed"));
    }
    if (const Stage* producer = kernel.findStage(load->name);
        producer != nullptr && isPrivate && !isWeight && !producer->isReduction()) {
      producers_.push_back(*producer);
    }
  }
}

std::set<std::string> ReductionRule::stagesCovered() const {
  std::set<std::string> names{reduction_.name, host_.name};
  std::ranges::for_each(producers_, [&](const Stage& producer) { names.insert(producer.name); });
  return names;
}

double ReductionRule::estimatedCycles() const {
  return tiles_.empty()
             ? 0
             : overlappedCycles(tiles_[0].cycles, static_cast<double>(weightBytes_) / kMemoryBytesPerCycle);
}

ReductionRule::Plan ReductionRule::decide(SketchWriter& writer) const {
  const auto knob = [&](const char* name) { return reduction_.name + "." + name; };
  const auto extentOf = [&](std::optional<size_t> axis) {
    return axis ? fixedExtent(reduction_.axes[*axis].extent) : 1;
  };
  Plan plan{.tile = chooseRegisterTile(writer, reduction_, tiles_)};

  // A block's data is read again for each vector of weights, so it should stay in the level 2 cache.
  const int64_t rows = extentOf(axes_.height ? axes_.height : axes_.width);
  const int64_t rowBytes = std::max<int64_t>(dataBytes_ / rows, 1);
  const int64_t rowsInCache =
      target_.level2Bytes / (weightBytes_ > target_.level2Bytes / 2 ? 2 : 8) / rowBytes;
  const std::vector<int64_t> rowBlocks = blockChoices(rows);
  const int64_t guessedRows = largestWithin(rowBlocks, sharesData_ ? rowsInCache : 1);
  plan.rowBlock = roundUp(writer.choose(knob("rows"), rowBlocks, guessedRows),
                          axes_.height ? plan.tile.height : plan.tile.width);

  const int64_t lanes = floatLanes(target_);
  const std::vector<int64_t> vectorBlocks = blockChoices(ceilDiv(extentOf(axes_.vector), lanes));
  plan.vectorBlock =
      roundUp(lanes * writer.choose(knob("vectors"), vectorBlocks, vectorBlocks.back()), plan.tile.depth);
  plan.vectorBlocksOutside = writer.chooseWhether(knob("vector_blocks_outside"), false);
  plan.vectorTilesOutside = writer.chooseWhether(knob("vector_tiles_outside"), sharesData_);

  const int64_t lastReduce = fixedExtent(reduction_.reduceAxes.back().extent);
  std::vector<int64_t> reduceBlocks{0};
  for (int64_t parts = 2; sharesData_ && axes_.width && lastReduce / parts >= kShortestReduceBlock;
       parts *= 2) {
    reduceBlocks.push_back(roundUp(ceilDiv(lastReduce, parts), 8));
  }
  plan.reduceBlock = writer.choose(knob("reduce_block"), reduceBlocks, 0);
  const bool isShort = lastReduce <= kMaxUnrolledSteps;
  plan.unroll = writer.choose(knob("unroll"), {1, 2, 4, kMaxUnrolledSteps}, isShort ? kMaxUnrolledSteps : 2);
  plan.prefetches =
      !weights_.empty() && writer.chooseWhether(knob("prefetch"), weightBytes_ > target_.level2Bytes / 4);
  plan.usesThreads = writer.chooseWhether(knob("parallel"), estimatedCycles() > kCyclesWorthThreads);

  const bool hasManyBlocks = ceilDiv(rows, guessedRows) >= kBlocksForBalance;
  const Placement stored = hasManyBlocks ? kPerBlock : kWhole;
  for (const Stage& producer : producers_) {
    plan.placements.push_back(
        static_cast<Placement>(writer.choose(producer.name + ".place", {kWhole, kPerBlock, kInlined},
                                             onlyMovesData(producer) && !sharesData_ ? kInlined : stored)));
  }
  return plan;
}

// Splits the stage into the innermost `levels` of blocks, tiles and registers. What is not split goes
// outermost.
ReductionRule::Nest ReductionRule::tileLoops(SketchWriter& writer, const Stage& stage, const Plan& plan,
                                             int levels) const {
  Nest nest;
  for (size_t axis = 0; axis < stage.axes.size(); ++axis) {
    if (axis != axes_.height && axis != axes_.width && axis != axes_.vector) {
      nest.blocks.push_back(stage.axes[axis].name);
    }
  }
  const auto firstBlock = std::ssize(nest.blocks);
  const auto addAxis = [&](size_t axis, std::optional<int64_t> block, int64_t tile, bool blockFirst,
                           bool tileFirst) {
    std::vector<int64_t> sizes;
    if (levels > 2 && block) {
      sizes.push_back(*block);
    }
    if (levels > 1) {
      sizes.push_back(tile);
    }
    const Words loops = writer.split(stage.name, stage.axes[axis].name, sizes);
    nest.registers.push_back(loops.back());
    if (loops.size() > 1) {
      nest.tiles.insert(tileFirst ? nest.tiles.begin() : nest.tiles.end(), loops[loops.size() - 2]);
    }
    if (loops.size() > 2) {
      nest.blocks.insert(blockFirst ? nest.blocks.begin() + firstBlock : nest.blocks.end(), loops[0]);
    }
  };
  if (axes_.height) {
    addAxis(*axes_.height, plan.rowBlock, plan.tile.height, false, false);
  }
  if (axes_.width) {
    addAxis(*axes_.width, axes_.height ? std::nullopt : std::optional(plan.rowBlock), plan.tile.width, false,
            false);
  }
  addAxis(axes_.vector, plan.vectorBlock, plan.tile.depth, plan.vectorBlocksOutside, plan.vectorTilesOutside);
  writer.write("unroll", stage.name, {nest.registers.begin(), nest.registers.end() - 1});
  writer.write("vectorize", stage.name, {nest.registers.back()});
  return nest;
}

void ReductionRule::writeReduction(SketchWriter& writer, const Plan& plan, const Nest& outer) const {
  const bool isFused = host_.name != reduction_.name;
  const bool isBlocked = plan.reduceBlock != 0;
  Nest nest = outer;
  if (isFused) {
    writer.write("reorder", host_.name, outer.blocks + outer.tiles + outer.registers);
    writer.write("compute_at", reduction_.name,
                 {host_.name, isBlocked ? outer.blocks.back() : outer.tiles.back()});
    nest = tileLoops(writer, reduction_, plan, isBlocked ? 2 : 1);
  }

  // Short innermost loops are unrolled whole; a long one is unrolled in part.
  const std::vector<Axis>& axes = reduction_.reduceAxes;
  size_t rolled = axes.size();
  for (int64_t steps = 1; rolled > 0 && (steps *= fixedExtent(axes[rolled - 1].extent)) <= plan.unroll;) {
    --rolled;
  }
  const bool unrollsPart = rolled == axes.size() && plan.unroll > 1;
  std::vector<int64_t> sizes(isBlocked ? 1 : 0, plan.reduceBlock);
  if (unrollsPart) {
    sizes.push_back(std::min<int64_t>(plan.unroll, 8));
  }
  Words reduce;
  std::for_each(axes.begin(), axes.end() - 1, [&](const Axis& axis) { reduce.push_back(axis.name); });
  const Words last = writer.split(reduction_.name, axes.back().name, sizes);
  reduce.insert(reduce.end(), last.begin() + (isBlocked ? 1 : 0), last.end());

  writer.write("reorder", reduction_.name,
               nest.blocks + Words(isBlocked ? 1 : 0, last[0]) + nest.tiles + reduce + nest.registers);
  writer.write("unroll", reduction_.name,
               {reduce.end() - static_cast<ptrdiff_t>(unrollsPart ? 1 : axes.size() - rolled), reduce.end()});
  if (isBlocked || !isFused) {
    writer.write("cache_write", reduction_.name, {reduce[0]});
  }
}

// In the order that the loops read them: [block of the reduction,] vector tile, reduction, lane.
void ReductionRule::packWeights(SketchWriter& writer, const Plan& plan) const {
  for (const auto& [load, packedName] : weights_) {
    Words levels;
    const auto addLevel = [&, &indices = load->args](const Axis& axis, int64_t step) {
      for (size_t dimension = 0; dimension < indices.size(); ++dimension) {
        if (indices[dimension] == axis.index()) {
          levels.push_back(step == 1 ? std::to_string(dimension) : fmt::format("{}/{}", dimension, step));
        }
      }
    };
    for (size_t dimension = 0; dimension < load->args.size(); ++dimension) {
      if (load[dimension]->op == Op::Const) {
        levels.push_back(std::to_string(dimension));
      }
    }
    const Axis& vectorAxis = reduction_.axes[axes_.vector];
    for (const Axis& axis : reduction_.axes) {
      if (&axis != &vectorAxis) {
        addLevel(axis, 1);
      }
    }
    if (plan.reduceBlock != 0) {
      addLevel(reduction_.reduceAxes.back(), plan.reduceBlock);
    }
    addLevel(vectorAxis, plan.tile.depth);
    std::ranges::for_each(reduction_.reduceAxes, [&](const Axis& axis) { addLevel(axis, 1); });
    addLevel(vectorAxis, 1);
    writer.write("pack", load->name, levels);
    writer.write("prefetch", reduction_.name, Words(plan.prefetches ? 1 : 0, packedName));
  }
}

void ReductionRule::write(SketchWriter& writer) const {
  if (tiles_.empty()) {
    return;
  }
  const Plan plan = decide(writer);
  const Nest nest = tileLoops(writer, host_, plan, 3);
  writeReduction(writer, plan, nest);
  packWeights(writer, plan);

  bool blockSharesWork = plan.reduceBlock != 0;
  for (size_t i = 0; i < producers_.size(); ++i) {
    if (plan.placements[i] == kInlined) {
      writer.inlineStage(producers_[i].name);
    } else if (plan.placements[i] == kPerBlock) {
      scheduleInside(writer, producers_[i], {host_.name, nest.blocks.back()}, target_);
      blockSharesWork = true;
    } else {
      writer.withGuesses([&] { scheduleWhole(writer, producers_[i], target_); });
    }
  }
  if (plan.usesThreads) {
    writer.write("parallel", host_.name, nest.blocks + Words(blockSharesWork ? 0 : 1, nest.tiles[0]));
  }
}

}  // namespace hone
