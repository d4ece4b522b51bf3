#include <algorithm>

#include "expr/simplify.h"
#include "expr/symbol.h"
#include "expr/traverse.h"
#include "schedule/steps/steps.h"
#include "support/arithmetic.h"
#include "support/error.h"

// The steps that give a stage other axes.
namespace hone {
namespace {

std::string freshAxisName(const Stage& stage, std::string name) {
  while (std::ranges::count(stage.allAxes(), name, &Axis::name) != 0) {
    name += '_';
  }
  return name;
}

// New axes start from plain loops, which would silently undo earlier steps.
void requirePlainLoops(const ScheduleState& state, const Stage& stage) {
  const StageSchedule& schedule = state.scheduleOf(stage.name);
  bool isPlain = !schedule.computedAt && !schedule.fusedWith && !schedule.accumulatedAt &&
                 !schedule.foldedAxis && schedule.prefetched.empty() && !schedule.hasEpilogue;
  for (size_t position = 0; const Loop& loop : schedule.loops) {
    isPlain &= loop.axis == position++ && loop.kind == LoopKind::Serial && !loop.isParallel &&
               loop.binding == Binding::None;
  }
  if (!isPlain) {
    throw UserError("this step must come before those on the loops of '{}'", stage.name);
  }
}

}  // namespace

void applyFuse(ScheduleState& state, Operands operands) {
  const Stage& old = state.stage(operands[0]);
  const size_t first = axisOperand(old, operands[1]);
  if (axisOperand(old, operands[2]) != first + 1 || first + 1 == old.axes.size()) {
    throw UserError("the second axis must follow the first, and both or neither be reduced");
  }
  if (old.scatter) {
    throw UserError("the axes of Winograd's output cannot be fused");
  }
  requirePlainLoops(state, old);
  Kernel kernel = state.kernel();
  Stage& stage = *std::ranges::find(kernel.stages, old.name, &Stage::name);
  const bool isSpatial = first < stage.axes.size();
  std::vector<Axis>& axes = isSpatial ? stage.axes : stage.reduceAxes;
  const auto position = static_cast<ptrdiff_t>(isSpatial ? first : first - stage.axes.size());
  const Axis outer = axes[position];
  const Axis inner = axes[position + 1];
  const Axis fused{freshAxisName(stage, outer.name + "_" + inner.name),
                   simplify(outer.extent * inner.extent)};
  *axes.erase(axes.begin() + position) = fused;
  stage.body = substitute(stage.body, {{outer.name, floorDiv(fused.index(), inner.extent)},
                                       {inner.name, floorMod(fused.index(), inner.extent)}});
  for (Stage& reader : kernel.stages) {
    reader.body = replaceLoads(reader.body, old.name, [&](const Expr& node) {
      if (!isSpatial) {
        return node;
      }
      std::vector<Expr> indices = node->args;
      *indices.erase(indices.begin() + position) = node[first] * inner.extent + node[first + 1];
      return old(std::move(indices));
    });
  }
  state.replaceKernel(std::move(kernel));
}

void applyRfactor(ScheduleState& state, Operands operands) {
  const Stage& old = state.stage(operands[0]);
  const size_t position = axisOperand(old, operands[1]);
  if (position < old.axes.size()) {
    throw UserError("'{}' is not a reduction axis", operands[1]);
  }
  requirePlainLoops(state, old);
  const Axis& axis = old.reduceAxes[position - old.axes.size()];
  const int64_t extent = typicalExtent(axis.extent);
  const int64_t lanes = numberOperand(operands.back(), 1);
  if (lanes > roundUp(std::max<int64_t>(extent, 1), 64)) {
    throw UserError("{} lanes are far more than the axis has elements, {}", lanes, extent);
  }
  const int64_t wanted = operands.size() > 3 ? std::min(numberOperand(operands[2], 1), extent) : extent;
  const int64_t blockSize = roundUp(std::max<int64_t>(wanted, 1), lanes);
  const auto countOf = [&](int64_t size) { return simplify(floorDiv(axis.extent + (size - 1), size)); };
  // With no size given, there is one block however long the axis turns out to be.
  const bool isOneBlock = operands.size() <= 3 && hasSymbols(axis.extent);
  const Axis block{freshAxisName(old, axis.name + "_block"), isOneBlock ? 1 : countOf(blockSize)};
  const Axis lane{freshAxisName(old, axis.name + "_lane"), lanes};

  Kernel kernel = state.kernel();
  Stage partial = old;
  partial.name = kernel.freshName(old.name + "_" + axis.name);
  partial.axes.insert(partial.axes.begin(), block);
  partial.axes.push_back(lane);
  partial.reduceAxes[position - old.axes.size()].extent = isOneBlock ? countOf(lanes) : blockSize / lanes;
  const Expr index = block.index() * blockSize + axis.index() * lanes + lane.index();
  const bool divides = simplify(floorMod(axis.extent, isOneBlock ? lanes : blockSize)) == 0;
  partial.body = select(divides ? boolean(true) : less(index, axis.extent),
                        substitute(old.body, {{axis.name, index}}), identityOf(old.reducer, old.body->type));

  const auto stage = std::ranges::find(kernel.stages, old.name, &Stage::name);
  stage->reduceAxes = {block, lane};
  stage->body = partial(indicesOf(partial.axes));
  kernel.stages.insert(stage, partial);
  state.replaceKernel(std::move(kernel));
}

}  // namespace hone
