#pragma once

#include <functional>
#include <string>

#include "lower/windows.h"
#include "schedule/state.h"

// Loops over a span whose length is known only at run time.
namespace hone {

inline constexpr int64_t kNarrowVector = 8;  // The lanes of an open tile's last vector, unless it is wide.

// How much code goes to tiles of constant size, which unroll and keep their accumulators in registers.
enum class TileVariants : uint8_t {
  None,
  Whole,  // The last tile has a length of its own, so its unrolled loops become serial.
  All,    // The last tile is cut into a few constant sizes, and at most one masked vector.
};

struct OpenLoop {
  std::string variable;
  Loop loop;
  Expr axisExtent;
  bool isShared = false;  // A Parallel statement around it binds the variable already, perhaps past the end.
  TileVariants variants = TileVariants::None;
  Loop next;  // The one that walks its tiles.
};

Stmt buildOpenLoop(const OpenLoop& open, const Span& span, VariableBounds& bounds,
                   const std::function<Stmt(const Span& part)>& buildBody);

// None unless the tiles of this loop of the stage are unrolled or vectorized, by it or by a stage inside it.
TileVariants tileVariantsWanted(const ScheduleState& state, const Stage& stage, size_t position);

}  // namespace hone
