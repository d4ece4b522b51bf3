#include "sketch/cpu/winograd.h"

#include <algorithm>
#include <cmath>

#include "sketch/cpu/inner_loops.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kFloatBytes = 4;
// With fewer blocks than this, threads share out output channels instead.
constexpr int64_t kBlocksForBalance = 8;
constexpr int64_t kVectorsPerBlock = 4;
constexpr int64_t kPointsThatHalve = 36;
// For one vector of one point of a transform; the arithmetic grows with the square root of the points.
constexpr double kTransformCycles = 0.7;
// The guard takes about this long for each tile, and a cycle for each vector of its input.
constexpr int64_t kGuardCycles = 150;

// What one kernel can count on keeping there. A Zen's cache serves a few cores, and other servers' serve
// dozens.
int64_t usableLevel3Bytes(const Target& target) {
  return target.level3Bytes / (target.cpu.starts_with("znver") ? 2 : 16);
}

}  // namespace

WinogradRule::WinogradRule(const ScheduleState& state, WinogradStages names, const Target& target,
                           const Schedule& packedLike)
    : target_(target),
      names_(std::move(names)),
      product_(state.stage(names_.product)),
      rounding_(RoundingRule::of(state, names_.product, target)),
      output_(state.kernel().output().name),
      packedWeights_(state.kernel().freshName(product_.body[1]->name + "_packed")),
      tileCount_(fixedExtent(product_.axes[0].extent)),
      points_(fixedExtent(product_.axes[1].extent * product_.axes[2].extent)),
      inputChannels_(fixedExtent(state.stage(names_.tiles).axes.back().extent)),
      inputWords_(fixedExtent(product_.reduceAxes[0].extent)),
      outputChannels_(fixedExtent(product_.axes[3].extent)),
      packing_(packingIn(packedLike, product_, 3)),
      tiles_(rankRegisterTiles(product_, {.width = 0, .vector = 3}, target, packing_ ? packing_->panel : 1)) {
  const Kernel& rewritten = state.kernel();
  const Stage* data = rewritten.findStage(loadsOf(rewritten.findStage(names_.rows)->body)[0]->name);
  if (data != nullptr && (onlyMovesData(*data) || isCheap(*data)) &&
      rewritten.readersOf(data->name).size() == 1) {
    padding_ = *data;
  }
}

std::set<std::string> WinogradRule::stagesCovered() const {
  std::set<std::string> names{names_.weights,
                              names_.rows,
                              names_.tiles,
                              names_.product,
                              names_.columns,
                              output_,
                              padding_ ? padding_->name : output_};
  if (rounding_) {
    names.merge(rounding_->stagesCovered());
  }
  return names;
}

double WinogradRule::estimatedCycles() const {
  const int64_t lanes = lanesOf(product_, target_);
  const int64_t vectors =
      tileCount_ * points_ * (ceilDiv(inputChannels_, lanes) + ceilDiv(outputChannels_, lanes));
  const double streaming =
      static_cast<double>(points_ * inputWords_ * outputChannels_ * kFloatBytes) / kMemoryBytesPerCycle;
  const int64_t guarding = tileCount_ * (kGuardCycles + points_ * ceilDiv(inputChannels_, lanes));
  return overlappedCycles(tiles_[0].cycles, streaming) + static_cast<double>(guarding) +
         static_cast<double>(vectors) * kTransformCycles * std::sqrt(points_) +
         (rounding_ ? rounding_->estimatedCycles() : 0);
}

void WinogradRule::write(SketchWriter& writer) const {
  const int64_t lanes = lanesOf(product_, target_);
  const InnerLoops inner = chooseInnerLoops(writer, product_, tiles_,
                                            {.reusesOperands = true,
                                             .vectorTilesOutside = true,
                                             .hasWeights = true,
                                             .prefetches = true,
                                             .packedReduceBlock = packing_ ? packing_->reduceBlock : 0});
  const RegisterTile& tile = inner.tile;

  // Every block streams all the weights, so a block is as large as the level 2 cache allows, and larger still
  // once the weights themselves no longer stay in a cache. While they stay in that one, small blocks are
  // free.
  const int64_t weightBytes = points_ * inputWords_ * outputChannels_ * kFloatBytes;
  const int64_t tileBytes =
      points_ * (inputWords_ + std::min(outputChannels_, kVectorsPerBlock * lanes)) * kFloatBytes;
  const int64_t tilesWanted =
      weightBytes <= target_.level2Bytes / 2
          ? tiles_[0].width
          : std::max(target_.level2Bytes / 2 / tileBytes,
                     tiles_[0].width * (weightBytes > usableLevel3Bytes(target_) ? 12 : 4));
  const std::vector<int64_t> blocks = blockChoices(tileCount_);
  const int64_t guessedBlock = largestWithin(blocks, tilesWanted);
  const int64_t block = roundUp(writer.choose("tiles", blocks, guessedBlock), tile.width);
  const bool transformsPerBlock =
      writer.chooseWhether("per_block", ceilDiv(tileCount_, guessedBlock) >= kBlocksForBalance);
  const std::vector<int64_t> channelBlocks = blockChoices(ceilDiv(outputChannels_, lanes));
  const int64_t channelBlock =
      roundUp(lanes * writer.choose("vectors", channelBlocks, largestWithin(channelBlocks, kVectorsPerBlock)),
              tile.depth);
  const bool channelsOutside = writer.chooseWhether("vector_blocks_outside", false) && !transformsPerBlock;
  // The transform reads each element about twice, so plain padding is usually cheaper done there than stored.
  // Gathers are not.
  if (padding_ && writer.chooseWhether("inline_padding", !transposes(*padding_))) {
    writer.inlineStage(padding_->name);
  } else if (padding_) {
    writer.withGuesses([&] { scheduleWhole(writer, *padding_, target_); });
  }

  const Words t = writer.split(output_, "t", {block});
  const Words k = writer.split(output_, "k", {channelBlock, lanes});
  const Words outer = channelsOutside ? Words{k[0], t[0]} : Words{t[0], k[0]};
  writer.reorder(output_, outer + Words{t[1], k[1], "i", "j", k[2]});
  writer.parallel(output_, transformsPerBlock ? Words{t[0]} : outer);
  writeTransform(writer, output_, {"i", "j", k[2]}, names_.columns, {"b", "i", "k"}, k[1]);

  const std::string& product = names_.product;
  writer.computeAt(product, {output_, outer[1]});
  const Words rows = writer.split(product, "t", {tile.width});
  const Words vectors = writer.split(product, "k", {tile.depth});
  writeReduceLoops(writer, product_, inner, {"a", "b"},
                   inner.vectorTilesOutside ? Words{vectors[0], rows[0]} : Words{rows[0], vectors[0]},
                   {rows[1], vectors[1]});
  const Expr& weights = product_.body[1];
  packWeight(writer, weights, walkOf(weights, product_, 3, inner, channelBlock), packing_);
  prefetchWeight(writer, product_, packedWeights_, inner);

  const Words c = writer.split(names_.tiles, "c", {lanes});
  // F(4, 3) has 36 points, too many for the registers. Half of its rows fit, but then read much of the input
  // twice.
  const bool halves = points_ == kPointsThatHalve &&
                      writer.chooseWhether("halve_transform", target_.architecture == Architecture::AArch64);
  const Words a = writer.split(names_.tiles, "a", halves ? std::vector<int64_t>{3} : std::vector<int64_t>{});
  writer.reorder(names_.tiles, Words{"t", c[0]} + a + Words{"b", c[1]});
  writer.unroll(names_.tiles, Words(a.begin(), a.end() - 1));
  Attachment multiplied{names_.tiles, "t"};
  if (rounding_) {
    writer.computeAt(names_.tiles, multiplied = rounding_->writeByTiles(writer));
  }
  if (transformsPerBlock) {
    writer.computeAt(multiplied.stage, {output_, t[0]});
  } else {
    writer.parallel(multiplied.stage, {multiplied.loop});
  }
  writeTransform(writer, names_.tiles, {a.back(), "b", c[1]}, names_.rows, {"j", "a", "c"},
                 halves ? a[0] : c[0]);
}

// Both halves of a transform are unrolled over one vector of channels, so that no constant matrix is left.
void WinogradRule::writeTransform(SketchWriter& writer, const std::string& second, const Words& secondLoops,
                                  const std::string& first, const Words& firstLoops,
                                  const std::string& vectorLoop) {
  writer.computeAt(first, {second, vectorLoop});
  writer.reorder(first, firstLoops);
  for (const auto& [stage, loops] : {std::pair(first, firstLoops), std::pair(second, secondLoops)}) {
    writer.unroll(stage, {loops[0], loops[1]});
    writer.vectorize(stage, loops[2]);
  }
}

}  // namespace hone
