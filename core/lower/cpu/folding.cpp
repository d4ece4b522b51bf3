#include "lower/cpu/folding.h"

#include <algorithm>
#include <bit>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "loops/traverse.h"

namespace hone {

std::vector<Expr> FoldedStorage::indicesInRing(const std::vector<Expr>& indices) const {
  std::vector<Expr> inRing(indices.begin() + static_cast<ptrdiff_t>(axis_), indices.end());
  inRing[0] = floorMod(inRing[0], slots());
  return inRing;
}

Stmt FoldedStorage::refresh(const Window& window, VariableBounds& bounds,
                            const std::function<Stmt(const Window&)>& buildSlice) {
  const Span& span = window[axis_];
  const auto room = span.room.asInteger();
  length_ = simplify(max(length_, room ? Expr(std::bit_ceil<uint64_t>(*room)) : span.room));

  const LoopRange range = rangeTo(stage_.name + ".slice", span.extent, bounds);
  if (range.extent() <= 0) {
    return makeBlock({});
  }
  const VariableBounds::Scope scope(bounds);
  bindRange(range, bounds);
  Window slice = window;
  slice[axis_] = fixedSpan(span.start + variable(range.variable), 1);
  Expr key = 0;
  for (size_t axis = 0; axis <= axis_; ++axis) {
    key = simplify(key * stage_.axes[axis].extent + slice[axis].start, bounds);
  }
  const Expr slot = floorMod(simplify(slice[axis_].start, bounds), slots());
  const Expr isStale = unary(Op::Not, equal(load(tags(), DType::Int64, {slot}), key));
  return makeFor(
      range, LoopKind::Serial,
      makeIf(isStale, makeBlock({makeStore(tags(), {slot}, key, stage_.name), buildSlice(slice)})));
}

Shape FoldedStorage::ringShape() const {
  Shape shape = stage_.type().shape;
  shape.erase(shape.begin(), shape.begin() + static_cast<ptrdiff_t>(axis_));
  shape[0] = length_;
  return shape;
}

Stmt FoldedStorage::withTags(const Stmt& body) const {
  const LoopRange range = rangeTo(stage_.name + ".slot", length_, {});
  const Stmt clear =
      makeFor(range, LoopKind::Serial, makeStore(tags(), {variable(range.variable)}, -1, stage_.name));
  return makeAllocate(
      tags(), {DType::Int64, {length_}}, MemoryScope::Thread,
      makeBlock({makeIf(equal(isFirstTask(), 1), clear), substituteIn(body, {{slots()->name, length_}})}));
}

}  // namespace hone
