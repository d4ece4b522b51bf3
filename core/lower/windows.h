#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

// A run of indices with a start that may vary from one iteration to the next. Its length is a constant,
// unless it depends on symbols; it is then empty wherever that is not positive.
struct Span {
  Expr start;
  Expr extent;
  Expr room;  // For storage: never less than `extent`, and made of symbols alone.
};

inline Span fixedSpan(const Expr& start, int64_t extent) { return {start, extent, extent}; }

using Window = std::vector<Span>;  // One span for each axis or dimension.

// The variable that holds how many terms of a masked reduction matter. A window follows it even along an axis
// of fixed length.
inline const std::string kReachVariable = "masked.reach";

Window wholeWindow(const std::vector<Axis>& axes);

// The part of `producer` that some readers need, each while its axes (reduction axes too) run over its
// window. It lies inside `limit`: where it would stick out, as beside padding, it slides back in and keeps
// its size. If `limit` may be too short for that, it is cut instead.
Window windowNeeded(const Stage& producer, const std::vector<std::pair<const Stage*, Window>>& readers,
                    const Window& limit, VariableBounds& bounds);

// The same element's indices in a shape with more dimensions.
std::vector<Expr> unfused(const std::vector<Expr>& indices, const Shape& fused, const Shape& shape);

}  // namespace hone
