#pragma once

#include "schedule/steps/layout.h"
#include "sketch/cpu/register_tiles.h"
#include "sketch/cpu/shared_packing.h"

// What every tiled reduction has inside its cache blocks, whichever rule made those.
namespace hone {

// The loops are: blocks of the reduction, register tiles, the rest of the reduction, and one register tile.
struct InnerLoops {
  RegisterTile tile;
  bool vectorTilesOutside = false;  // Of the tiles of rows.
  int64_t reduceBlock = 0;          // Along the last reduction axis; 0 for all of it.
  int64_t unroll = 1;               // Steps of the reduction in one iteration.
  int64_t prefetch = 0;  // Of weights: 0 for none, 1 for the next block, or else cache lines ahead.
  bool usesMatrixTiles = false;
};

struct InnerLoopHints {
  bool reusesOperands = false;  // As a matrix product does, and a pool does not.
  bool vectorTilesOutside = false;
  bool mayUnroll = true;  // Not where the steps would share more elements than the registers hold.
  bool hasWeights = false;
  bool prefetches = false;
  bool hasOnePass = false;  // One tile holds all the rows, so each weight is read once.
  bool mayBlockReduction = true;
  int64_t reduceBlocks = 1;
  int64_t packedReduceBlock = 0;  // Unless it is 0, the weights leave no choice.
};

InnerLoops chooseInnerLoops(SketchWriter& writer, const Stage& stage, const std::vector<RegisterTile>& ranked,
                            const InnerLoopHints& hints);

// Splits and unrolls the reduction's axes, and orders them among the stage's spatial loops. Returns the loop
// over blocks of the reduction, if there is one.
Words writeReduceLoops(SketchWriter& writer, const Stage& stage, const InnerLoops& inner, const Words& outer,
                       const Words& tiles, const Words& registers);

// The loops that walk `read`, outermost first, where each `vectorBlock` of the vector axis is finished before
// the next. An operand stored in this order is read from start to end.
std::vector<AxisLevel> walkOf(const Expr& read, const Stage& stage, size_t vectorAxis,
                              const InnerLoops& inner, int64_t vectorBlock);

// Stores a weight, each of whose indices is an axis or a constant, in that order, unless it is `shared`.
void packWeight(SketchWriter& writer, const Expr& read, const std::vector<AxisLevel>& walk,
                const std::optional<SharedPacking>& shared = std::nullopt);
void prefetchWeight(SketchWriter& writer, const Stage& stage, const std::string& packed,
                    const InnerLoops& inner);

}  // namespace hone
