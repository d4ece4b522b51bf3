#include "sketch/gpu/product.h"

#include <algorithm>

#include "expr/traverse.h"
#include "schedule/steps/bind.h"
#include "schedule/steps/cache_read.h"
#include "schedule/steps/double_buffer.h"
#include "schedule/steps/rfactor.h"
#include "sketch/rules.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kLanes = 4;
// Below these, too little is used twice to repay shared memory.
constexpr int64_t kLeastSide = 4;
constexpr double kMaxCopiedElements = 0x1p36;

void stageInSharedMemory(Draft& draft, const std::string& copy, const Attachment& place, bool hasVectors) {
  draft.placed.insert(copy);
  draft.writer.computeAt(copy, place);
  if (hasVectors) {
    const std::string last = draft.state.stage(copy).axes.back().name;
    draft.writer.vectorize(copy, draft.writer.split(copy, last, {kLanes})[1]);
  }
}

}  // namespace

std::optional<ProductRule> ProductRule::match(const Kernel& kernel, const Stage& stage, const Gpu& gpu) {
  std::vector<Expr> reads = loadsOf(stage.body);
  const auto column =
      std::find_if(stage.axes.rbegin(), stage.axes.rend(), [](const Axis& axis) { return axis.extent != 1; });
  if (stage.reduceAxes.empty() || reads.size() != 2 || column == stage.axes.rend() ||
      !std::ranges::all_of(reads, [&](const Expr& read) {
        return copyableRead(stage, read->name) &&
               std::ranges::all_of(read->args, [](const Expr& i) { return i->isIndex; });
      })) {
    return std::nullopt;
  }
  const auto follows = [](const Expr& read, const Axis& axis) { return usesVariable(read, axis.name); };
  if (follows(reads[0], *column)) {
    std::swap(reads[0], reads[1]);
  }
  ProductRule rule;
  size_t end = stage.axes.rend() - column - 1;
  while (end > 0 && !follows(reads[0], stage.axes[end - 1])) {
    --end;
  }
  // Winograd's points lie between its rows and its columns.
  while (end > 0 && follows(reads[1], stage.axes[end - 1])) {
    --end;
  }
  size_t first = end;
  while (first > 0 && !follows(reads[1], stage.axes[first - 1])) {
    rule.shape_.rows *= fixedExtent(stage.axes[--first].extent);
  }
  ProductShape& shape = rule.shape_;
  shape.columns = fixedExtent(column->extent);
  if (follows(reads[0], *column) || std::min(shape.rows, shape.columns) < kLeastSide ||
      pointCount(stage.allAxes()) / static_cast<double>(std::min(shape.rows, shape.columns)) >
          kMaxCopiedElements) {
    return std::nullopt;
  }
  shape.depth = static_cast<int64_t>(pointCount(stage.reduceAxes));
  shape.batch = static_cast<int64_t>(pointCount(stage.axes)) / (shape.rows * shape.columns);
  shape.elementBytes = std::max(byteSize(reads[0]->type), byteSize(reads[1]->type));
  rule.stage_ = stage.name;
  rule.rowOperand_ = reads[0]->name;
  rule.columnOperand_ = reads[1]->name;
  rule.column_ = column->name;
  rule.firstRowAxis_ = first;
  rule.endRowAxis_ = end;
  rule.packsColumns_ = compileTimeTensors(kernel).contains(rule.columnOperand_) &&
                       strideOf(kernel, stage, reads[1], *column) != 1;
  rule.hasDepthVectors_ = fixedExtent(stage.reduceAxes.back().extent) % kLanes == 0;
  rule.guess_ = guessTiling(shape, gpu);
  return rule;
}

ProductTiling ProductRule::chooseTiling(Draft& draft) const {
  SketchWriter& writer = draft.writer;
  const TilingChoices choices(shape_);
  ProductTiling tiling{writer.choose("thread_rows", choices.threadRows, guess_.threadRows),
                       writer.choose("thread_columns", choices.threadColumns, guess_.threadColumns),
                       writer.choose("row_threads", choices.rowThreads, guess_.rowThreads),
                       writer.choose("column_threads", choices.columnThreads, guess_.columnThreads),
                       writer.choose("slices", choices.slices, guess_.slices),
                       writer.choose("depth", choices.depth, guess_.depth),
                       writer.choose("reduce_blocks", choices.depthParts, guess_.depthParts),
                       writer.chooseWhether("double_buffer", true)};
  // So that few points of the space are lost to the verifier.
  for (int64_t* count : {&tiling.slices, &tiling.rowThreads, &tiling.columnThreads}) {
    while (*count > 1 && tiling.threads() > draft.gpu.threadsPerBlock) {
      *count /= 2;
    }
  }
  while (tiling.depth % (2 * kLanes) == 0 && tiling.sharedBytes(shape_) > draft.gpu.sharedBytes) {
    tiling.depth /= 2;
  }
  tiling.slices = std::gcd(tiling.slices, tiling.depth);
  return tiling;
}

void ProductRule::write(Draft& draft) const {
  const ProductTiling tiling = chooseTiling(draft);
  draft.cycles += estimateCycles(shape_, tiling, draft.gpu);
  Axes axes{.row = draft.fuse(stage_, firstRowAxis_, endRowAxis_), .column = column_};
  axes.depth =
      draft.fuse(stage_, draft.state.stage(stage_).axes.size(), draft.state.stage(stage_).allAxes().size());
  std::string stage = stage_;
  if (tiling.depthParts > 1) {
    stage = draft.kernel().freshName(stage_ + "_" + axes.depth);
    draft.rewrite(RfactorStep{stage_, axes.depth, shape_.depth / tiling.depthParts, 1});
  }
  for (const Axis& axis : draft.state.stage(stage).axes) {
    if (axis.name != axes.row && axis.name != axes.column) {
      axes.batch.push_back(axis.name);
    }
  }
  writeLoops(draft, stage, axes, tiling);
}

// Neighbouring threads take neighbouring rows and vectors of columns, and come back for more after all the
// others: Ansor's virtual threads. Their reads of shared memory then fall in different banks.
void ProductRule::writeLoops(Draft& draft, const std::string& stage, const Axes& axes,
                             const ProductTiling& tiling) const {
  const Words columnLayout = axes.batch + Words{axes.depth, axes.column};
  const std::string columns =
      packsColumns_ ? draft.copy(stage, columnOperand_, columnLayout) : columnOperand_;
  const std::string columnCopy = draft.copy(stage, columns, columnLayout);
  const std::string rowCopy = draft.copy(stage, rowOperand_, axes.batch + Words{axes.row, axes.depth});

  SketchWriter& writer = draft.writer;
  const int64_t lanes = std::min(tiling.threadColumns, kLanes);
  const int64_t run = std::gcd(tiling.depth / tiling.slices, kLanes);
  const Words m = writer.split(stage, axes.row, {tiling.rows(), tiling.rowThreads});
  const Words n = writer.split(stage, axes.column, {tiling.columns(), tiling.columnThreads * lanes, lanes});
  const Words k = writer.split(stage, axes.depth, {tiling.depth, tiling.slices * run, run});
  const Words blocks = axes.batch + Words{m[0], n[0]};
  writer.reorder(stage, blocks + k + Words{m[1], m[2], n[1], n[2], n[3]});
  writer.append(BindStep{stage, Binding::Block, blocks});
  writer.append(BindStep{stage, Binding::Thread, {k[2], m[2], n[2]}});
  writer.unroll(stage, {k[1], k[3], m[1], n[1]});
  writer.vectorize(stage, n[3]);
  stageInSharedMemory(draft, rowCopy, {stage, k[0]}, hasDepthVectors_);
  stageInSharedMemory(draft, columnCopy, {stage, k[0]}, shape_.columns % kLanes == 0);
  if (tiling.isDoubleBuffered) {
    writer.append(DoubleBufferStep{stage, k[0]});
  }
  draft.placed.insert(stage);
}

}  // namespace hone
