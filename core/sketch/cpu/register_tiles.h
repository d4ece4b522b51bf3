#pragma once

#include <optional>
#include <vector>

#include "kernel/kernel.h"
#include "sketch/writer.h"
#include "target/target.h"

namespace hone {

// The axes of a reduction that a register tile covers. The vector axis is the result's contiguous one.
struct TileAxes {
  std::optional<size_t> height;
  std::optional<size_t> width;
  size_t vector = 0;
};

// A block of the result that stays in registers for a whole reduction. Its sizes are in elements.
struct RegisterTile {
  int64_t height = 1;
  int64_t width = 1;
  int64_t depth = 1;  // Along the vector axis.
  double cycles = 0;  // Estimated for the whole stage, tail tiles included, with all data in cache.
};

inline int64_t floatLanes(const Target& target) { return target.lanes(DType::Float32); }

// The lanes of a reduction's tiles. Only sums fill the registers. The others' tiles leave room for wide
// types, which they then read in longer runs.
inline int64_t lanesOf(const Stage& reduction, const Target& target) {
  return reduction.reducer == Reducer::Sum ? target.lanes(reduction.body->type) : floatLanes(target);
}

// If the read follows the axis only from one group of this many elements to the next; else 0.
int64_t groupSizeOf(const Expr& read, const Axis& axis);

// The best few tiles that fit the target's registers, fastest first. Given a `panel`, their depth is a
// multiple of it, if that of any can be.
std::vector<RegisterTile> rankRegisterTiles(const Stage& stage, const TileAxes& axes, const Target& target,
                                            int64_t panel = 1);

RegisterTile chooseRegisterTile(SketchWriter& writer, const std::vector<RegisterTile>& ranked);

}  // namespace hone
