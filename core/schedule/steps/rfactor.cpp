#include "schedule/steps/rfactor.h"

#include <algorithm>

#include "expr/simplify.h"
#include "expr/symbol.h"
#include "expr/traverse.h"
#include "schedule/steps/edits.h"
#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {

Touched RfactorStep::apply(ScheduleState& state) const {
  const Stage& old = state.stage(stage);
  const size_t position = positionOfAxis(old, axisName);
  if (position < old.axes.size()) {
    throw UserError("'{}' is not a reduction axis", axisName);
  }
  requirePlainLoops(state, old);
  const Axis& axis = old.reduceAxes[position - old.axes.size()];
  const int64_t extent = typicalExtent(axis.extent);
  if (checkedSize(lanes) > roundUp(std::max<int64_t>(extent, 1), 64)) {
    throw UserError("{} lanes are far more than the axis has elements, {}", lanes, extent);
  }
  const int64_t wanted = blockSize ? std::min(checkedSize(*blockSize), extent) : extent;
  const int64_t blockLength = roundUp(std::max<int64_t>(wanted, 1), lanes);
  const auto countOf = [&](int64_t size) { return simplify(floorDiv(axis.extent + (size - 1), size)); };
  // With no size given, there is one block however long the axis turns out to be.
  const bool isOneBlock = !blockSize && hasSymbols(axis.extent);
  const Axis block{freshAxisName(old, axis.name + "_block"), isOneBlock ? 1 : countOf(blockLength)};
  const Axis lane{freshAxisName(old, axis.name + "_lane"), lanes};

  Kernel kernel = state.kernel();
  Stage partial = old;
  partial.name = kernel.freshName(old.name + "_" + axis.name);
  partial.axes.insert(partial.axes.begin(), block);
  partial.axes.push_back(lane);
  // An axis that turns out shorter than a block must not take that block's time.
  partial.reduceAxes[position - old.axes.size()].extent =
      isOneBlock                ? countOf(lanes)
      : hasSymbols(axis.extent) ? simplify(min(countOf(lanes), blockLength / lanes))
                                : blockLength / lanes;
  const Expr index = block.index() * blockLength + axis.index() * lanes + lane.index();
  const bool divides = simplify(floorMod(axis.extent, isOneBlock ? lanes : blockLength)) == 0;
  partial.body = select(divides ? boolean(true) : less(index, axis.extent),
                        substitute(old.body, {{axis.name, index}}), identityOf(old.reducer, old.body->type));

  const auto total = std::ranges::find(kernel.stages, old.name, &Stage::name);
  total->reduceAxes = {block, lane};
  total->body = partial(indicesOf(partial.axes));
  kernel.stages.insert(total, partial);
  state.replaceKernel(std::move(kernel));
  return {.subject = stage, .rewriting = Touched::Rewriting::Replaced};
}

}  // namespace hone
