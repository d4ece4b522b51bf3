#include "sketch/cpu/row_blocks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "expr/traverse.h"
#include "schedule/steps/skip_masked.h"
#include "sketch/cpu/inner_loops.h"
#include "support/arithmetic.h"
#include "target/dot_instructions.h"

namespace hone {
namespace {

// Fewer rows leave most of each vector empty.
constexpr int64_t kFewestRows = 4;
// Each task copies the panels again, so there are no more tasks than threads need.
constexpr double kTasksForBalance = 12;
// In a block. Its scores then stay near, and a short last block gets code of its own.
constexpr int64_t kMostRows = 64;
constexpr int64_t kLongSide = 512;
constexpr int64_t kSideWorthSkipping = 128;
// Scaling takes further passes over the scores, whatever the size of a head.
constexpr int64_t kSideWorthNarrowing = 96;
constexpr int64_t kHeadWorthNarrowing = 48;

bool isProduct(const Stage& stage) {
  return stage.reducer == Reducer::Sum && stage.reduceAxes.size() == 1 && stage.axes.size() >= 2 &&
         (stage.body->op == Op::Mul || isDot(stage.body->op)) && pointCount(stage.allAxes()) > 0;
}

const Axis& secondLast(const Stage& stage) { return stage.axes[stage.axes.size() - 2]; }

std::vector<Expr> readsOf(const Stage& reader, const std::string& tensor) {
  std::vector<Expr> reads = loadsOf(reader.body);
  std::erase_if(reads, [&](const Expr& read) { return read->name != tensor; });
  return reads;
}

// With many registers, one step of a tile is long enough to hide the loop.
int64_t unrollFor(const Target& target) { return target.vectorRegisters > 16 ? 1 : 4; }

Words batchLoops(const Stage& stage, size_t others) {
  Words loops;
  for (const Axis& axis : std::span(stage.axes).first(stage.axes.size() - others)) {
    loops.push_back(axis.name);
  }
  return loops;
}

// Every tile of the second product reads all the keys' values, so it takes as many at a time as stay in the
// level 1 cache. 0 stands for all of them.
int64_t chooseKeyBlock(SketchWriter& writer, const Stage& product, const Target& target) {
  const int64_t keys = fixedExtent(product.reduceAxes[0].extent);
  const int64_t inCache =
      target.level1Bytes / (fixedExtent(product.axes.back().extent) * byteSize(product.body->type));
  const std::vector<int64_t> blocks{32, 64, 128, 256};
  const int64_t block = writer.choose("keys", blocks, largestWithin(blocks, inCache / 2));
  return writer.chooseWhether("block_keys", keys > 2 * inCache) ? block : 0;
}

}  // namespace

std::optional<RowBlocksRule> RowBlocksRule::match(const Kernel& kernel, const Target& target) {
  RowBlocksRule rule;
  rule.target_ = target;
  const Stage& output = kernel.output();
  rule.output_ = output;
  const auto second = std::find_if(kernel.stages.rbegin() + 1, kernel.stages.rend(), isProduct);
  if (second == kernel.stages.rend() || output.isReduction() || output.update ||
      output.axes.size() != second->axes.size() || kernel.readersOf(second->name) != std::vector{&output}) {
    return std::nullopt;
  }
  // The output may hold the product's elements in another order, but for the columns.
  const std::vector<Expr> reads = readsOf(output, second->name);
  const std::vector<Expr>& indices = reads[0]->args;
  if (std::ranges::count(reads, reads[0]) != std::ssize(reads) ||
      !std::ranges::is_permutation(indices, indicesOf(output.axes)) ||
      indices.back() != output.axes.back().index() || fixedExtent(secondLast(*second).extent) < kFewestRows) {
    return std::nullopt;
  }
  rule.second_ = *second;
  rule.rowAxis_ = indices[indices.size() - 2]->name;
  if (!rule.findRowStages(kernel)) {
    return std::nullopt;
  }
  const size_t rank = rule.first_.axes.size();
  Stage oneBlock = rule.first_;
  const int64_t lanes = lanesOf(oneBlock, target);
  oneBlock.axes.back().extent = std::min(roundUp(fixedExtent(oneBlock.axes.back().extent), lanes), kMostRows);
  rule.firstTiles_ = rankRegisterTiles(oneBlock, {.width = rank - 2, .vector = rank - 1}, target);
  return rule;
}

bool RowBlocksRule::findRowStages(const Kernel& kernel) {
  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  const std::span<const Axis> batch = std::span(second_.axes).first(second_.axes.size() - 2);
  std::map<std::string, Expr> rowOf{{output_.name, variable(rowAxis_)},
                                    {second_.name, secondLast(second_).index()}};
  for (const Stage& stage : std::views::reverse(kernel.stages)) {
    const std::vector<const Stage*> readers = kernel.readersOf(stage.name);
    // What several batches share, such as a mask, is better computed once.
    if (rowOf.contains(stage.name) || readers.empty() || precomputed.contains(stage.name) || stage.update ||
        stage.axes.size() <= batch.size() ||
        !std::ranges::equal(std::span(stage.axes).first(batch.size()), batch, {}, &Axis::extent,
                            &Axis::extent)) {
      continue;
    }
    const auto readsOwnRow = [&](const Stage* reader) {
      return rowOf.contains(reader->name) &&
             std::ranges::all_of(readsOf(*reader, stage.name), [&](const Expr& read) {
               return read->args.back() == rowOf.at(reader->name);
             });
    };
    if (std::ranges::all_of(readers, readsOwnRow)) {
      rowOf[stage.name] = stage.axes.back().index();
      rowStages_.push_back(stage);
    } else if (readers.size() == 1 && rowOf.contains(readers[0]->name) && isProduct(*readers[0]) &&
               !stage.isReduction()) {
      panels_.push_back(stage);
    }
  }
  const auto first = std::ranges::find_if(rowStages_, isProduct);
  if (first == rowStages_.end()) {
    return false;
  }
  first_ = *first;
  rowStages_.erase(first);
  return true;
}

// It is no knob, since a trial's random mask hides nothing.
std::vector<Step> RowBlocksRule::skippingSteps(const Kernel& kernel) const {
  if (std::min(fixedExtent(secondLast(first_).extent), fixedExtent(first_.axes.back().extent)) <
      kSideWorthSkipping) {
    return {};
  }
  for (const Stage& stage : rowStages_) {
    const std::optional<MaskedTerms> terms = findMaskedTerms(kernel, stage);
    // Several rows must share each row of the mask.
    if (terms &&
        2 * pointCount(terms->kernel.findStage(terms->reach->name)->axes) <= pointCount(stage.axes)) {
      return {SkipMaskedStep{stage.name}};
    }
  }
  return {};
}

Words RowBlocksRule::productsToNarrow(const ScheduleState& state) const {
  Words names;
  const bool isLarge = std::min(fixedExtent(secondLast(first_).extent),
                                fixedExtent(first_.axes.back().extent)) >= kSideWorthNarrowing;
  for (const Stage* product : {&first_, &second_}) {
    const int64_t head =
        fixedExtent(product == &first_ ? first_.reduceAxes[0].extent : second_.axes.back().extent);
    const bool isCutShort = state.maskedTerms() && state.maskedTerms()->reductions.contains(product->name);
    if (isLarge && head >= kHeadWorthNarrowing && !isCutShort &&
        findDotInstruction(target_, Op::DotShorts) != nullptr &&
        obstacleToNarrowing(state.kernel(), *product, Op::DotShorts).empty()) {
      names.push_back(product->name);
    }
  }
  return names;
}

std::set<std::string> RowBlocksRule::stagesCovered() const {
  std::set<std::string> names{output_.name, first_.name, second_.name};
  for (const std::vector<Stage>* stages : {&rowStages_, &panels_}) {
    std::ranges::for_each(*stages, [&](const Stage& stage) { names.insert(stage.name); });
  }
  return names;
}

// The loops over tasks and blocks, and the second product in each block. Returns the loop over blocks.
Attachment RowBlocksRule::writeOutput(SketchWriter& writer, int64_t block) const {
  const size_t rank = second_.axes.size();
  const int64_t rowCount = fixedExtent(secondLast(second_).extent);
  Stage oneBlock = second_;
  oneBlock.axes[rank - 2].extent = firstTiles_[0].depth;
  const InnerLoops inner{
      .tile = chooseRegisterTile(
          writer, rankRegisterTiles(oneBlock, {.width = rank - 2, .vector = rank - 1}, target_)),
      .reduceBlock = chooseKeyBlock(writer, second_, target_),
      .unroll = writer.choose("unroll", {1, 2, 4, 8}, unrollFor(target_))};

  const double batches = pointCount({second_.axes.begin(), second_.axes.end() - 2});
  const std::vector<int64_t> taskSizes = blockChoices(ceilDiv(rowCount, firstTiles_[0].depth));
  const double blocksPerTask = static_cast<double>(taskSizes.back()) * batches / kTasksForBalance;
  const int64_t task =
      roundUp(firstTiles_[0].depth *
                  writer.choose("rows", taskSizes, largestWithin(taskSizes, std::llround(blocksPerTask))),
              block);

  Words outer = batchLoops(output_, 1);
  std::erase(outer, rowAxis_);
  const Words rows = writer.split(output_.name, rowAxis_, {task, block, std::min(inner.tile.width, block)});
  const Words columns = writer.split(output_.name, output_.axes.back().name, {inner.tile.depth});
  outer.push_back(rows[0]);
  writer.reorder(output_.name, outer + Words{rows[1], columns[0], rows[2], rows[3], columns[1]});
  writer.unroll(output_.name, {rows[3]});
  writer.vectorize(output_.name, columns[1]);
  const bool usesThreads = writer.chooseWhether(
      "parallel",
      pointCount(first_.allAxes()) / static_cast<double>(lanesOf(first_, target_)) > kCyclesWorthThreads);
  writer.parallel(output_.name, usesThreads ? outer : Words{});
  writer.computeAt(second_.name, {output_.name, inner.reduceBlock == 0 ? rows[2] : rows[1]});
  Words tiles;
  Words registers{secondLast(second_).name, second_.axes.back().name};
  if (inner.reduceBlock != 0) {
    const Words down = writer.split(second_.name, registers[0], {std::min(inner.tile.width, block)});
    const Words across = writer.split(second_.name, registers[1], {inner.tile.depth});
    tiles = {across[0], down[0]};
    registers = {down[1], across[1]};
  }
  writeReduceLoops(writer, second_, inner, batchLoops(second_, 2), tiles, registers);

  // In place, the rows of a panel are far apart, and fall into few sets of the cache.
  for (const Stage& panel : panels_) {
    if (writer.chooseWhether("copy_panel", true)) {
      scheduleInside(writer, panel, {output_.name, rows[0]}, target_);
    } else {
      writer.inlineStage(panel.name);
    }
  }
  return {output_.name, rows[1]};
}

void RowBlocksRule::write(SketchWriter& writer) const {
  const InnerLoops inner{.tile = chooseRegisterTile(writer, firstTiles_),
                         .unroll = writer.choose("unroll", {1, 2, 4, 8}, unrollFor(target_))};
  // Each block reads all the keys and values, and its row-wise sums and maxima wait on one another.
  const bool isLong = fixedExtent(secondLast(first_).extent) >= kLongSide &&
                      fixedExtent(first_.axes.back().extent) >= kLongSide;
  const int64_t blockTiles =
      writer.choose("block_tiles", {1, 2, 3}, isLong && 2 * firstTiles_[0].depth <= kMostRows ? 2 : 1);
  const Attachment place = writeOutput(writer, inner.tile.depth * blockTiles);

  writer.computeAt(first_.name, place);
  const Words keys = writer.split(first_.name, secondLast(first_).name, {inner.tile.width});
  const Words rows = writer.split(first_.name, first_.axes.back().name, {inner.tile.depth});
  writeReduceLoops(writer, first_, inner, batchLoops(first_, 2), {rows[0], keys[0]}, {keys[1], rows[1]});

  for (const Stage& stage : rowStages_) {
    writer.computeAt(stage.name, place);
    // A short last block then goes a vector at a time, each in a register.
    const Words along = writer.split(stage.name, stage.axes.back().name, {inner.tile.depth});
    if (stage.isReduction()) {
      Words reduce;
      std::ranges::for_each(stage.reduceAxes, [&](const Axis& axis) { reduce.push_back(axis.name); });
      writer.reorder(stage.name, Words{along[0]} + reduce + Words{along[1]});
      writer.cacheWrite(stage.name, reduce[0]);
    } else if (stage.axes.size() == first_.axes.size()) {
      // Enough powers side by side to keep the core busy, and enough gathers to share their loads.
      const Words across =
          writer.split(stage.name, secondLast(stage).name, {transposes(stage) ? kGathersAtOnce : 2});
      writer.reorder(stage.name, {along[0], across[0], across[1], along[1]});
      writer.unroll(stage.name, {across[1]});
    }
    writer.vectorize(stage.name, along[1]);
  }
}

}  // namespace hone
