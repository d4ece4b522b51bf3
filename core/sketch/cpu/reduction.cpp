#include "sketch/cpu/reduction.h"

#include <algorithm>

#include "expr/traverse.h"
#include "schedule/algorithms/tensorize.h"
#include "schedule/steps/cache_read.h"
#include "schedule/steps/fuse.h"
#include "support/arithmetic.h"
#include "target/dot_instructions.h"

// What a tiled reduction may decide. reduction_loops.cpp writes the steps.
namespace hone {
namespace {

// With fewer blocks than this, threads cannot share them out evenly.
constexpr int64_t kBlocksForBalance = 12;
// A copy in the order of reading repays itself once this many rows read it.
constexpr int64_t kRowsWorthCopying = 16;
constexpr int64_t kRowsWorthTransposing = 4;
constexpr int64_t kRoomForRows = 4;
// Past this many times the work that is worth threads, going without is never the answer.
constexpr double kSurelyWorthThreads = 40;

bool isPackable(const Expr& load, const Axis& vectorAxis) {
  const auto isPlain = [](const Expr& index) { return index->op == Op::Var || index->op == Op::Const; };
  return load->args.size() > 1 && std::ranges::all_of(load->args, isPlain) &&
         std::ranges::count(load->args, vectorAxis.index()) == 1;
}

// Whether it follows the reduction, through indices that no other tensor gives.
bool isCopyable(const Expr& read, const Stage& stage) {
  return copyableRead(stage, read->name) && loadsOf(read).size() == 1 &&
         std::ranges::any_of(stage.reduceAxes,
                             [&](const Axis& axis) { return usesVariable(read, axis.name); });
}

// The sizes of a block of about `size` and of its parts, each a whole number of the next.
std::array<int64_t, 2> blockAndPart(int64_t size, int64_t parts, int64_t tile) {
  const int64_t tiles = ceilDiv(size, tile);
  const int64_t part = ceilDiv(tiles, parts);
  return {roundUp(tiles, part) * tile, part * tile};
}

std::vector<int64_t> partChoices(int64_t tiles) {
  std::vector<int64_t> parts{1};
  while (parts.size() < 3 && parts.back() * 4 <= tiles) {
    parts.push_back(parts.back() * 2);
  }
  return parts;
}

}  // namespace

ReductionRule::ReductionRule(const Kernel& kernel, const Stage& reduction, const std::set<std::string>& taken,
                             const Target& target, const Schedule& packedLike, bool byRows)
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
  axes_ = {byRows ? std::nullopt : longAxis(2), longAxis(1), longAxes[0]};
  packing_ = packingIn(packedLike, reduction, axes_.vector);
  tiles_ = rankRegisterTiles(reduction, axes_, target, packing_ ? packing_->panel : 1);
  if (!taken.contains(kernel.output().name) && feedsOutputElementwise(kernel, reduction)) {
    host_ = kernel.output();
    for (const Parameter& input : kernel.parameters) {
      if (input.type.byteCount() > target.level2Bytes &&
          kernel.readersOf(input.name) == std::vector{&kernel.output()}) {
        streamed_.push_back(input.name);
      }
    }
  }

  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  const Axis& vectorAxis = reduction.axes[axes_.vector];
  std::set<std::string> seen;
  for (const Expr& read : loadsOf(reduction.body)) {
    if (!seen.insert(read->name).second) {
      continue;
    }
    const bool isGrouped = groupSizeOf(read, vectorAxis) >= tiles_[0].depth;
    Operand operand{.read = read,
                    .followsVectors = usesVariable(read, vectorAxis.name) && !isGrouped,
                    .isWeight = precomputed.contains(read->name)};
    const bool isPrivate =
        kernel.readersOf(read->name).size() == 1 && (operand.isWeight || !taken.contains(read->name));
    int64_t bytes = kernel.typeOf(read->name).byteCount();
    for (size_t i = 3; !operand.isWeight && i < longAxes.size(); ++i) {
      bytes /= usesVariable(read, reduction.axes[longAxes[i]].name) ? extentOf(longAxes[i]) : 1;
    }
    (operand.isWeight ? weightBytes_ : dataBytes_) += bytes;
    sharesData_ |= !operand.followsVectors;
    // Only what the tiles along one side of the result share is worth a copy.
    const bool isShared =
        axes_.width && usesVariable(read, reduction.axes[*axes_.width].name) != operand.followsVectors;
    if (operand.isWeight && isPrivate && isPackable(read, vectorAxis)) {
      operand.packed = kernel.freshName(read->name + "_packed");
    } else if (!operand.isWeight && isPrivate && isShared && !isGrouped && isCopyable(read, reduction)) {
      operand.packed = kernel.freshName(read->name + "_cached");
      const bool isGathered = strideOf(kernel, reduction, read, vectorAxis) != 1;
      const double bytes = pointCount(reduction.reduceAxes) * pointCount({vectorAxis}) * byteSize(read->type);
      const bool isWorthIt = isGathered ? extentOf(axes_.width) >= kRowsWorthTransposing
                                        : extentOf(axes_.width) >= kRowsWorthCopying &&
                                              bytes > static_cast<double>(target.level1Bytes);
      operand.isWorthCopying = operand.followsVectors && isWorthIt;
    }
    if (const Stage* producer = kernel.findStage(read->name);
        producer != nullptr && isPrivate && !operand.isWeight && !producer->isReduction()) {
      operand.producer = *producer;
    }
    operands_.push_back(std::move(operand));
  }
  if (host_.name != reduction.name && operands_.size() == 2 && sharesData_ && !byRows) {
    findTwin(kernel, taken, packedLike);
  }
}

void ReductionRule::findTwin(const Kernel& kernel, const std::set<std::string>& taken,
                             const Schedule& packedLike) {
  const auto isAlike = [](const Operand& a, const Operand& b) {
    return a.isWeight ? b.isWeight && a.read->args == b.read->args : a.read == b.read;
  };
  for (const Stage& stage : kernel.stages) {
    if (twin_ || stage.name == reduction_.name || taken.contains(stage.name) ||
        stage.allAxes() != reduction_.allAxes() || !feedsOutputElementwise(kernel, stage)) {
      continue;
    }
    auto other =
        std::make_shared<const ReductionRule>(kernel, stage, std::set{host_.name}, target_, packedLike);
    if (std::ranges::equal(operands_, other->operands_, isAlike)) {
      twin_ = std::move(other);
    }
  }
}

void ReductionRule::takeRounding(const Kernel& kernel, RoundingRule rounding) {
  ownsRounding_ = std::ranges::all_of(kernel.readersOf(rounding.words()), [&](const Stage* reader) {
    return stagesCovered().contains(reader->name);
  });
  for (Operand& operand : operands_) {
    if (operand.read->name == rounding.words()) {
      operand.producer.reset();
      operand.packed.clear();
    }
  }
  rounding_ = std::move(rounding);
}

bool ReductionRule::takeMatrixTiles() {
  // What others have measured of AMX beside the vectors' own dot products.
  constexpr double kGainOfTiles = 3;
  usesMatrixTiles_ = !tiles_.empty() && takesTiles(reduction_.body->op) && sharesData_ && !packing_ &&
                     extentOf(axes_.width) >= kTileSide && extentOf(axes_.vector) >= kTileSide &&
                     fixedExtent(reduction_.reduceAxes.back().extent) % kTileSide == 0;
  if (usesMatrixTiles_) {
    tiles_ = {{1, 2 * kTileSide, 2 * kTileSide, tiles_[0].cycles / kGainOfTiles}};
    streamed_.clear();
  }
  return usesMatrixTiles_;
}

std::set<std::string> ReductionRule::stagesCovered() const {
  std::set<std::string> names{reduction_.name, host_.name, twin_ ? twin_->reduction_.name : host_.name};
  if (rounding_) {
    names.merge(rounding_->stagesCovered());
  }
  for (const Operand& operand : operands_) {
    if (operand.producer) {
      names.insert(operand.producer->name);
    }
  }
  return names;
}

double ReductionRule::estimatedCycles() const {
  if (tiles_.empty()) {
    return 0;
  }
  return overlappedCycles(tiles_[0].cycles, static_cast<double>(weightBytes_) / kMemoryBytesPerCycle) +
         (twin_ ? twin_->estimatedCycles() : 0) + (rounding_ ? rounding_->estimatedCycles() : 0);
}

std::vector<Step> ReductionRule::mergingSteps() const {
  if (!sharesData_ || !axes_.height || *axes_.height + 1 != axes_.width) {
    return {};
  }
  const auto mergingOf = [&](const Stage& stage) {
    return FuseStep{stage.name, stage.axes[*axes_.height].name, stage.axes[*axes_.width].name};
  };
  const FuseStep own = mergingOf(reduction_);
  for (const Operand& operand : operands_) {
    if (operand.followsVectors &&
        (usesVariable(operand.read, own.outerAxis) || usesVariable(operand.read, own.innerAxis))) {
      return {};
    }
  }
  std::vector<Step> steps{own};
  if (host_.name != reduction_.name) {
    steps.emplace_back(mergingOf(host_));
  }
  if (twin_) {
    steps.emplace_back(mergingOf(twin_->reduction_));
  }
  return steps;
}

// As a depthwise filter of many taps does. The pixels under it lie a whole row of channels apart, and would
// evict each other, so one vector's strip of them is first stored densely.
bool ReductionRule::slidesLongWindow() const {
  constexpr int64_t kLongWindow = 12;
  return !sharesData_ && axes_.width && fixedExtent(reduction_.reduceAxes.back().extent) >= kLongWindow &&
         std::ranges::any_of(operands_, [&](const Operand& operand) {
           return operand.producer && std::ranges::any_of(operand.read->args, [&](const Expr& index) {
                    return usesVariable(index, reduction_.axes[*axes_.width].name) &&
                           usesVariable(index, reduction_.reduceAxes.back().name);
                  });
         });
}

int64_t ReductionRule::extentOf(std::optional<size_t> axis) const {
  return axis ? fixedExtent(reduction_.axes[*axis].extent) : 1;
}

ReductionRule::Plan ReductionRule::decide(SketchWriter& writer) const {
  const bool packsWeights =
      std::ranges::any_of(operands_, [](const Operand& o) { return o.isWeight && !o.packed.empty(); });
  // Every tile of rows reads one tile's weights again, while the next tile's are prefetched.
  const int64_t weightBytes = weightBytes_ + (twin_ ? twin_->weightBytes_ : 0);
  const int64_t tileWeightBytes = weightBytes / extentOf(axes_.vector) * tiles_[0].depth;
  const int64_t halfCache = target_.level2Bytes / 2;
  const int64_t packedReduceBlock = packing_ ? packing_->reduceBlock : 0;
  const bool outgrowsCache =
      packedReduceBlock != 0 ||
      (sharesData_ && axes_.width && 2 * tileWeightBytes + std::min(dataBytes_, halfCache) > 3 * halfCache);
  const int64_t reduceBlocks =
      outgrowsCache ? std::max<int64_t>(ceilDiv(8 * tileWeightBytes, target_.level2Bytes), 1) : 1;
  Plan plan{.inner = usesMatrixTiles_
                         ? InnerLoops{.tile = tiles_[0], .vectorTilesOutside = true, .usesMatrixTiles = true}
                         : chooseInnerLoops(writer, reduction_, tiles_,
                                            {.reusesOperands = sharesData_ && axes_.width,
                                             .vectorTilesOutside = sharesData_ || slidesLongWindow(),
                                             .mayUnroll = !slidesLongWindow(),
                                             .hasWeights = packsWeights,
                                             .prefetches = weightBytes > target_.level2Bytes / 4,
                                             .hasOnePass = extentOf(axes_.height) <= tiles_[0].height &&
                                                           extentOf(axes_.width) <= tiles_[0].width,
                                             .reduceBlocks = reduceBlocks,
                                             .packedReduceBlock = packedReduceBlock})};
  const RegisterTile& tile = plan.inner.tile;

  // A block's data is read again for each vector of weights, so it should stay in the level 2 cache.
  const int64_t rows = extentOf(axes_.height ? axes_.height : axes_.width);
  const int64_t rowBytes = std::max<int64_t>(dataBytes_ / rows / reduceBlocks, 1);
  const int64_t rowsInCache =
      target_.level2Bytes / (weightBytes > target_.level2Bytes / 2 ? 2 : 8) / rowBytes;
  const std::vector<int64_t> rowBlocks = blockChoices(rows);
  const int64_t rowsInStrip = target_.level1Bytes / 2 / (tiles_[0].depth * byteSize(reduction_.body->type)) /
                              (axes_.height ? extentOf(axes_.width) : 1);
  const int64_t guessedRows = largestWithin(rowBlocks, sharesData_          ? rowsInCache
                                                       : slidesLongWindow() ? rowsInStrip
                                                                            : 1);
  const int64_t rowBlock = writer.choose("rows", rowBlocks, guessedRows);
  const int64_t rowParts = writer.choose(
      "row_parts", partChoices(sharesData_ ? rows / (axes_.height ? 1 : tiles_[0].width) : 1), 1);
  // An open axis may turn out several times as long, and each further block would read all the weights again.
  const bool leavesRoom = packsWeights && outgrowsCache && !axes_.height && rowBlock == rows && rowParts == 1;
  plan.rows = blockAndPart(leavesRoom ? std::max(rows, std::min(kRoomForRows * rows, rowsInCache)) : rowBlock,
                           rowParts, axes_.height ? tile.height : tile.width);

  const int64_t lanes = lanesOf(reduction_, target_);
  const std::vector<int64_t> vectorBlocks = blockChoices(ceilDiv(extentOf(axes_.vector), lanes));
  // Threads cannot share out the tiles inside a block of the reduction, so those are few: enough to repay
  // fetching data that no cache holds whole.
  const int64_t fewVectors = ceilDiv(tiles_[0].depth, lanes) * (dataBytes_ > halfCache ? 2 : 1);
  const int64_t guessedVectors =
      outgrowsCache ? largestWithin(vectorBlocks, fewVectors) : vectorBlocks.back();
  const int64_t vectorBlock = lanes * writer.choose("vectors", vectorBlocks, guessedVectors);
  const int64_t vectorParts = writer.choose(
      "vector_parts", partChoices(sharesData_ && axes_.width ? extentOf(axes_.vector) / tiles_[0].depth : 1),
      1);
  plan.vectors = blockAndPart(vectorBlock, vectorParts, tile.depth);
  plan.vectorBlocksOutside = axes_.width && writer.chooseWhether("vector_blocks_outside", false);

  if (host_.name != reduction_.name) {
    // A tile is not finished until the last block of the reduction.
    const int64_t wanted = writer.choose("fuse_level", {kBlocks, kParts, kTiles}, kTiles);
    plan.fusedAt =
        static_cast<Level>(std::min<int64_t>(wanted, plan.inner.reduceBlock != 0 ? kParts : kTiles));
  }
  std::vector<int64_t> depths{1, 2, 3};
  if (estimatedCycles() < kSurelyWorthThreads * kCyclesWorthThreads) {
    depths.insert(depths.begin(), 0);
  }
  plan.parallelDepth = writer.choose("parallel", depths, estimatedCycles() > kCyclesWorthThreads ? 3 : 0);
  decidePlaces(writer, plan, ceilDiv(rows, guessedRows) >= kBlocksForBalance);
  return plan;
}

void ReductionRule::decidePlaces(SketchWriter& writer, Plan& plan, bool hasManyBlocks) const {
  if (rounding_ && ownsRounding_ && axes_.width) {
    plan.rounding = static_cast<Place>(
        writer.choose("producer_place", {kWhole, kPerBlock}, hasManyBlocks ? kPerBlock : kWhole));
  }
  for (const Operand& operand : operands_) {
    int64_t copy = kInPlace;
    if (!operand.isWeight && !operand.packed.empty()) {
      // A whole copy of the data of a convolution would be many times its size.
      copy = operand.followsVectors ? writer.choose("copy_vectors", {kInPlace, kWhole, kPerBlock, kPerTile},
                                                    operand.isWorthCopying ? kWhole : kInPlace)
                                    : writer.choose("copy_rows", {kInPlace, kPerBlock, kPerTile}, kInPlace);
    }
    int64_t place = kInPlace;
    if (operand.producer) {
      const bool isPerBlock = hasManyBlocks && !(sharesData_ && operand.followsVectors);
      const Place stored = isPerBlock ? kPerBlock : kWhole;
      const bool isFreeInPlace =
          (onlyMovesData(*operand.producer) && !sharesData_) || onlyJoinsBytes(*operand.producer);
      place = writer.choose("producer_place", {kInPlace, kWhole, kPerBlock, kPerTile},
                            slidesLongWindow() ? kPerTile
                            : isFreeInPlace    ? kInPlace
                                               : stored);
    }
    plan.copies.push_back(static_cast<Place>(copy));
    // The copy stores the producer's values.
    plan.producers.push_back(copy == kInPlace ? static_cast<Place>(place) : kInPlace);
  }
}

}  // namespace hone
