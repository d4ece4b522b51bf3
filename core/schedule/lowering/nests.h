#pragma once

#include "schedule/lowering/open_loops.h"
#include "schedule/state.h"

namespace hone {

// The same element's indices in a shape with more dimensions.
std::vector<Expr> unfused(const std::vector<Expr>& indices, const Shape& fused, const Shape& shape);

// The loops of every stage but the `precomputed` ones, which the caller passes in as buffers. The output
// is stored with `outputShape`, even if its axes have been fused.
Stmt buildLoopNests(const ScheduleState& state, const std::set<std::string>& precomputed,
                    const Shape& outputShape, TileVariants variants);

}  // namespace hone
