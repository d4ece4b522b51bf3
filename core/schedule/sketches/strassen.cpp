#include "schedule/sketches/strassen.h"

#include <algorithm>

#include "schedule/sketches/inner_loops.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// For one vector of a sum or of a product: it is stored, and loaded again.
constexpr double kCyclesPerStoredVector = 4;
// Each block streams all the weights. Past this many pairs of rows, that is a small part of its time.
constexpr int64_t kPairsPerBlock = 128;

}  // namespace

StrassenRule::StrassenRule(const Kernel& rewritten, StrassenStages names, const Target& target)
    : target_(target),
      names_(std::move(names)),
      product_(*rewritten.findStage(names_.product)),
      output_(rewritten.output().name),
      packedWeights_(rewritten.freshName(names_.weights + "_packed")) {
  const size_t rank = product_.axes.size();
  std::for_each(product_.axes.begin(), product_.axes.end() - 3,
                [&](const Axis& a) { batch_.push_back(a.name); });
  pairs_ = fixedExtent(product_.axes[rank - 2].extent);
  columns_ = fixedExtent(product_.axes[rank - 1].extent);
  tiles_ = rankRegisterTiles(product_, {.width = rank - 2, .vector = rank - 1}, target);
}

double StrassenRule::estimatedCycles() const {
  const double depth = pointCount(product_.reduceAxes);
  const double products = pointCount(product_.axes);
  const double sums = products / static_cast<double>(columns_) * depth;
  const double weightBytes = products / static_cast<double>(pairs_) * depth * byteSize(DType::Float32);
  return overlappedCycles(tiles_[0].cycles, weightBytes / kMemoryBytesPerCycle) +
         (sums + products) / static_cast<double>(floatLanes(target_)) * kCyclesPerStoredVector;
}

void StrassenRule::write(SketchWriter& writer) const {
  const int64_t lanes = floatLanes(target_);
  const InnerLoops inner = chooseInnerLoops(
      writer, product_, tiles_,
      {.reusesOperands = true, .vectorTilesOutside = true, .hasWeights = true, .prefetches = true});
  const RegisterTile& tile = inner.tile;
  const std::vector<int64_t> blocks = blockChoices(pairs_);
  const int64_t block =
      roundUp(writer.choose("rows", blocks, largestWithin(blocks, kPairsPerBlock)), tile.width);
  const std::vector<int64_t> columnBlocks = blockChoices(ceilDiv(columns_, lanes));
  const int64_t columnBlock =
      roundUp(lanes * writer.choose("vectors", columnBlocks, largestWithin(columnBlocks, 2)), tile.depth);

  const Words t = writer.split(output_, "t", {block});
  const Words j = writer.split(output_, "j", {columnBlock, tile.depth});
  writer.write("reorder", output_, {t[0], j[0], t[1], j[1], "row", "half", j[2]});
  writer.write("parallel", output_, batch_ + Words{t[0], j[0]});
  writer.write("unroll", output_, {"row", "half"});
  writer.write("vectorize", output_, {j[2]});

  writer.write("compute_at", product_.name, {output_, j[0]});
  const Words rows = writer.split(product_.name, "t", {tile.width});
  const Words vectors = writer.split(product_.name, "j", {tile.depth});
  writeReduceLoops(writer, product_, inner, batch_ + Words{"p"},
                   inner.vectorTilesOutside ? Words{vectors[0], rows[0]} : Words{rows[0], vectors[0]},
                   {rows[1], vectors[1]});
  const Expr& weights = product_.body[1];
  packWeight(writer, weights, walkOf(weights, product_, product_.axes.size() - 1, inner, columnBlock));
  prefetchWeight(writer, product_, packedWeights_, inner);

  const Words k = writer.split(names_.sums, "k", {2 * lanes});
  writer.write("reorder", names_.sums, {"t", k[0], "p", k[1]});
  writer.write("parallel", names_.sums, batch_ + Words{"t"});
  writer.write("unroll", names_.sums, {"p"});
  writer.write("vectorize", names_.sums, {k[1]});
}

}  // namespace hone
