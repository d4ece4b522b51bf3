#include <algorithm>

#include "expr/traverse.h"
#include "schedule/steps/cache_read.h"
#include "schedule/steps/fold_storage.h"
#include "schedule/steps/prefetch_tile.h"
#include "sketch/cpu/reduction.h"

// The steps for what a tiled reduction has decided.
namespace hone {

constexpr double kTermsThatWaitOnMemory = 256;

Words ReductionRule::Nest::through(Level last) const {
  Words loops = batch;
  for (int level = 0; level <= last; ++level) {
    loops = std::move(loops) + levels.at(level);
  }
  return loops;
}

// Splits the stage into the levels from `first` to `last`.
ReductionRule::Nest ReductionRule::tileLoops(SketchWriter& writer, const Stage& stage, const Plan& plan,
                                             int first, Level last) const {
  Nest nest;
  for (size_t axis = 0; axis < stage.axes.size(); ++axis) {
    if (axis != axes_.height && axis != axes_.width && axis != axes_.vector) {
      nest.batch.push_back(stage.axes[axis].name);
    }
  }
  const auto addAxis = [&](size_t axis, std::array<int64_t, 2> blocks, int64_t tile) {
    const bool isVector = axis == axes_.vector;
    const std::array sizeAt{blocks[0], blocks[1] < blocks[0] ? blocks[1] : 0, tile};
    std::vector<int64_t> sizes;
    std::vector<int> levels;
    // Even a host with no tiles takes its vectors a few at a time.
    for (int level = first; level <= kTiles; ++level) {
      if (sizeAt.at(level) != 0 && (level <= last || (isVector && level == kTiles))) {
        sizes.push_back(sizeAt.at(level));
        levels.push_back(level);
      }
    }
    const Words loops = writer.split(stage.name, stage.axes[axis].name, sizes);
    for (size_t i = 0; i < loops.size(); ++i) {
      const bool isInnermost = i == levels.size() || levels[i] > last;
      Words& list = isInnermost ? nest.innermost : nest.levels.at(levels[i]);
      const bool goesFirst = isVector && !isInnermost &&
                             (levels[i] == kTiles ? plan.inner.vectorTilesOutside : plan.vectorBlocksOutside);
      list.insert(goesFirst ? list.begin() : list.end(), loops[i]);
    }
  };
  const RegisterTile& tile = plan.inner.tile;
  if (axes_.height) {
    addAxis(*axes_.height, plan.rows, tile.height);
  }
  if (axes_.width) {
    addAxis(*axes_.width, axes_.height ? std::array<int64_t, 2>{} : plan.rows, tile.width);
  }
  addAxis(axes_.vector, plan.vectors, tile.depth);
  return nest;
}

// What rows share is copied as a weight would be packed. What vectors share is laid out row by row, which for
// a convolution is im2col.
void ReductionRule::writeCopy(SketchWriter& writer, const Operand& operand, const Plan& plan,
                              const std::optional<Attachment>& place) const {
  std::vector<AxisLevel> walk;
  if (operand.followsVectors) {
    walk = walkOf(operand.read, reduction_, axes_.vector, plan.inner, extentOf(axes_.vector));
  } else {
    for (const Axis& axis : reduction_.allAxes()) {
      if (usesVariable(operand.read, axis.name)) {
        walk.push_back({axis.name});
      }
    }
  }
  writer.append(CacheReadStep{reduction_.name, operand.read->name, walk});
  Words loops;
  while (loops.size() < walk.size()) {
    loops.push_back(fmt::format("p{}", loops.size()));
  }
  const std::string& vectorAxis = reduction_.axes[axes_.vector].name;
  if (!operand.followsVectors) {
    loops.back() = writer.split(operand.packed, loops.back(), {4 * floatLanes(target_)}).back();
  } else if (usesVariable(operand.read->args.back(), vectorAxis)) {
    // Reads whole rows of the source, which the hardware prefetches.
    const auto tiles = loops.begin() + (std::ranges::find(walk, vectorAxis, &AxisLevel::axis) - walk.begin());
    std::rotate(tiles, tiles + 1, loops.end() - 1);
    writer.reorder(operand.packed, loops);
  }
  writer.vectorize(operand.packed, loops.back());
  if (place) {
    writer.computeAt(operand.packed, *place);
  } else if (plan.parallelDepth > 0) {
    writer.parallel(operand.packed, {loops.begin(), loops.end() - 2});
  }
}

void ReductionRule::writeWeights(SketchWriter& writer, const Operand& operand, const Plan& plan) const {
  // One row waits on memory, which serves two streams a quarter faster than one. So its tile reads two
  // panels.
  InnerLoops panels = plan.inner;
  if (!axes_.width && panels.tile.depth % (2 * lanesOf(reduction_, target_)) == 0) {
    panels.tile.depth /= 2;
  }
  packWeight(writer, operand.read, walkOf(operand.read, reduction_, axes_.vector, panels, plan.vectors[1]),
             packing_);
  prefetchWeight(writer, reduction_, operand.packed, plan.inner);
}

void ReductionRule::writeTwin(SketchWriter& writer, const Plan& plan, const Attachment& place) const {
  writer.computeAt(reduction_.name, place);
  const Nest own = tileLoops(writer, reduction_, plan, std::min<int>(plan.fusedAt + 1, kTiles), kTiles);
  writeReduceLoops(writer, reduction_, plan.inner, own.through(kParts), own.levels[kTiles], own.innermost);
  for (const Operand& operand : operands_) {
    if (operand.isWeight && !operand.packed.empty()) {
      writeWeights(writer, operand, plan);
    }
  }
}

// Returns the reduction's own loops.
ReductionRule::Nest ReductionRule::fuseWithHost(SketchWriter& writer, const Plan& plan,
                                                const Nest& host) const {
  if (host_.name == reduction_.name) {
    return host;
  }
  const Words hostLoops = host.through(plan.fusedAt);
  writer.reorder(host_.name, hostLoops + host.innermost);
  writer.unroll(host_.name, plan.fusedAt == kTiles && !usesMatrixTiles_
                                ? Words(host.innermost.begin(), host.innermost.end() - 1)
                                : Words{});
  writer.vectorize(host_.name, host.innermost.back());
  writer.computeAt(reduction_.name, {host_.name, hostLoops.back()});
  return tileLoops(writer, reduction_, plan, plan.fusedAt + 1, kTiles);
}

void ReductionRule::writeByRows(SketchWriter& writer, const Stage* above) const {
  const Plan plan{.inner = chooseInnerLoops(writer, reduction_, tiles_,
                                            {.reusesOperands = sharesData_,
                                             .vectorTilesOutside = weightBytes_ > target_.level1Bytes / 2,
                                             .mayBlockReduction = false})};
  const Nest own = fuseWithHost(writer, plan, tileLoops(writer, host_, plan, kTiles, kTiles));
  writeReduceLoops(writer, reduction_, plan.inner, own.batch, own.levels[kTiles], own.innermost);

  const Attachment row{host_.name, host_.axes[1].name};
  // Rows that neighbouring windows share are kept, not computed again.
  const auto keepRows = [&](const Stage& stage) {
    if (reduction_.reduceAxes[0].extent != 1 && stage.axes.size() == host_.axes.size()) {
      writer.append(FoldStorageStep{stage.name, stage.axes[1].name});
    }
  };
  bool readsAbove = above != nullptr;
  for (const Operand& operand : operands_) {
    if (operand.isWeight && !operand.packed.empty()) {
      packWeight(writer, operand.read,
                 walkOf(operand.read, reduction_, axes_.vector, plan.inner, extentOf(axes_.vector)),
                 packing_);
    } else if (operand.producer && onlyMovesData(*operand.producer) && !sharesData_) {
      writer.inlineStage(operand.producer->name);
    } else if (operand.producer) {
      scheduleInside(writer, *operand.producer, row, target_);
      keepRows(*operand.producer);
      if (readsAbove && loadsFrom(operand.producer->body, above->name)) {
        writer.computeAt(above->name, {operand.producer->name, operand.producer->axes[1].name});
        readsAbove = false;
      }
    }
  }
  if (readsAbove) {
    writer.computeAt(above->name, row);
    keepRows(*above);
  }
}

void ReductionRule::write(SketchWriter& writer) const {
  if (tiles_.empty()) {
    return rounding_ ? rounding_->write(writer, std::nullopt) : void();
  }
  const Plan plan = decide(writer);
  const Nest host = tileLoops(writer, host_, plan, kBlocks, plan.fusedAt);
  const Nest own = fuseWithHost(writer, plan, host);
  const Words reduceBlocks = writeReduceLoops(writer, reduction_, plan.inner, own.through(kParts),
                                              own.levels[kTiles], own.innermost);
  if (twin_) {
    // Two tiles do not fit the registers, so it finishes a whole strip of them first.
    twin_->writeTwin(
        writer, plan,
        {host_.name, plan.fusedAt == kTiles ? host.levels[kTiles][0] : host.through(plan.fusedAt).back()});
  }

  // Threads may share out the outer loops down to one whose iterations share a stored operand.
  const Words& blocks = host.levels[kBlocks];
  Words parallel = host.batch + (plan.parallelDepth == 1 ? Words{blocks[0]} : blocks);
  if (plan.parallelDepth == 3) {
    const bool takesTiles = plan.fusedAt == kTiles && reduceBlocks.empty();
    parallel = host.through(kParts) + Words(takesTiles ? 1 : 0, takesTiles ? host.levels[kTiles][0] : "");
  }
  // An operand goes in the outermost loop of its level that narrows it.
  const auto attachmentOf = [&](const Operand& operand, Place place) {
    Attachment attachment{
        host_.name, operand.followsVectors == plan.vectorBlocksOutside ? blocks.front() : blocks.back()};
    if (place == kPerTile && operand.followsVectors == plan.inner.vectorTilesOutside) {
      attachment = plan.fusedAt == kTiles ? Attachment{host_.name, host.levels[kTiles][0]}
                                          : Attachment{reduction_.name, own.levels[kTiles][0]};
    } else if (place == kPerTile) {
      attachment = reduceBlocks.empty() ? Attachment{host_.name, host.through(kParts).back()}
                                        : Attachment{reduction_.name, reduceBlocks[0]};
    }
    if (const auto last = std::ranges::find(parallel, attachment.loop);
        attachment.stage == host_.name && last != parallel.end()) {
      parallel.erase(last + 1, parallel.end());
    }
    return attachment;
  };

  for (size_t i = 0; i < operands_.size(); ++i) {
    const Operand& operand = operands_[i];
    if (operand.isWeight && !operand.packed.empty()) {
      writeWeights(writer, operand, plan);
    } else if (const Place place = plan.copies[i]; place != kInPlace) {
      writeCopy(writer, operand, plan,
                place == kWhole ? std::nullopt : std::optional(attachmentOf(operand, place)));
    }
  }
  for (size_t i = 0; i < operands_.size(); ++i) {
    if (const std::optional<Stage>& producer = operands_[i].producer;
        producer && plan.producers[i] == kInPlace) {
      writer.inlineStage(producer->name);
    } else if (producer && plan.producers[i] == kWhole) {
      writer.withGuesses([&] { scheduleWhole(writer, *producer, target_); });
    } else if (producer) {
      scheduleInside(writer, *producer, attachmentOf(operands_[i], plan.producers[i]), target_);
    }
  }
  if (rounding_) {
    rounding_->write(writer, plan.rounding == kWhole
                                 ? std::nullopt
                                 : std::optional(attachmentOf(operands_[0], plan.rounding)));
  }
  // Beside a long reduction the wait does not show.
  if (!streamed_.empty() &&
      writer.chooseWhether("prefetch_tile", pointCount(reduction_.reduceAxes) <= kTermsThatWaitOnMemory)) {
    std::ranges::for_each(
        streamed_, [&](const std::string& input) { writer.append(PrefetchTileStep{host_.name, input}); });
  }
  writer.parallel(host_.name, plan.parallelDepth > 0 ? parallel : Words{});
}

}  // namespace hone
