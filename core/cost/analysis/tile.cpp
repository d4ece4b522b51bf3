#include "cost/analysis/tile.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hone {
namespace {

// True of the common cores of both architectures.
constexpr double kArithmeticPerCycle = 2;
constexpr double kLoadsPerCycle = 2;
constexpr double kInstructionsPerCycle = 4;
constexpr double kAccumulateLatency = 4;
constexpr double kLatencyThroughMemory = 11;
constexpr double kCyclesPerGatheredLane = 0.6;
constexpr double kCyclesPerGuard = 1;
constexpr double kCyclesPerRenaming = 1;
constexpr double kCyclesPerAccess = 0.2;
constexpr double kCyclesPerIteration = 0.3;
constexpr double kCyclesToLeaveLoop = 6;

// What does not fill a vector is done in pieces of half, a quarter, and so on.
double copiesOf(const EnclosingLoop& loop, int64_t lanes) {
  const int64_t extent = loop.range.extent();
  const int64_t pieces = extent / lanes + std::popcount(static_cast<uint64_t>(extent % lanes));
  return static_cast<double>(loop.role == LoopRole::Vectorized ? pieces : extent);
}

struct Access {
  double vectors = 1;         // Distinct ones in the tile.
  double vectorsPerStep = 1;  // Of those, the ones for one step of a reduction.
  double gatheredLanes = 0;
  bool isInRegisters = false;
};

Access accessOf(const Statement& statement, const std::vector<Footprint>& footprints, size_t buffer,
                size_t level, int64_t lanes) {
  const std::vector<double>& strides = footprints[buffer].strides;
  Access access{.isInRegisters = statement.buffers[buffer].scope == BufferUse::kStack};
  for (size_t i = statement.buffers[buffer].loopsOutside; i < level; ++i) {
    access.isInRegisters &= strides[i] == 0;
  }
  double elements = 1;
  bool isGathered = false;
  for (size_t i = level; i < statement.loops.size(); ++i) {
    if (const EnclosingLoop& loop = statement.loops[i]; strides[i] != 0) {
      access.vectors *= copiesOf(loop, lanes);
      access.vectorsPerStep *= footprints.front().strides[i] != 0 ? copiesOf(loop, lanes) : 1;
      elements *= loop.extent();
      isGathered |= loop.role == LoopRole::Vectorized && strides[i] != 1;
    }
  }
  access.gatheredLanes = isGathered ? elements : 0;
  return access;
}

StraightLineTile shapeOfTile(const Statement& statement, const Footprint& stored, int64_t lanes) {
  const std::vector<EnclosingLoop>& loops = statement.loops;
  StraightLineTile tile{.level = loops.size()};
  for (; tile.level > 0; --tile.level) {
    const EnclosingLoop& loop = loops[tile.level - 1];
    if ((loop.role == LoopRole::Serial && loop.range.extent() > 1) || loop.role == LoopRole::Parallel) {
      break;
    }
    tile.points *= loop.extent();
    tile.vectors *= copiesOf(loop, lanes);
  }
  tile.laneUse = tile.points / (tile.vectors * static_cast<double>(lanes));
  for (size_t i = tile.level; i > statement.buffers.front().loopsOutside && stored.strides[i - 1] == 0; --i) {
    tile.reductionSteps *= loops[i - 1].extent();
  }
  return tile;
}

Cycles cyclesOf(const StraightLineTile& tile, const Statement& statement) {
  const double loads = tile.loads + tile.spills;
  const double stores = tile.stores + tile.spills;
  const double latency = tile.spills > 0 ? kLatencyThroughMemory : kAccumulateLatency;
  const double bottleneck = std::max({tile.arithmetic / kArithmeticPerCycle, loads / kLoadsPerCycle, stores,
                                      tile.instructions() / kInstructionsPerCycle, tile.chain * latency});
  const double trips = tile.level > 0 ? statement.loops[tile.level - 1].extent() : 1;
  Cycles cycles;
  cycles.parts[kBottleneck] = bottleneck;
  cycles.parts[kAccesses] = kCyclesPerAccess * (loads + stores);
  cycles.parts[kLoops] = kCyclesPerIteration + kCyclesToLeaveLoop / trips;
  cycles.parts[kGathers] = kCyclesPerGatheredLane * tile.gatheredLanes;
  cycles.parts[kGuards] = kCyclesPerGuard * tile.guards;
  cycles.parts[kRenaming] = kCyclesPerRenaming * tile.renamed;
  return cycles;
}

}  // namespace

StraightLineTile tileOf(const Statement& statement, const std::vector<Footprint>& footprints,
                        const Target& target) {
  const bool accumulates = statement.buffers.front().isRead;
  const int64_t lanes = target.lanes(accumulates ? statement.buffers.front().type.dtype : DType::Float32);
  StraightLineTile tile = shapeOfTile(statement, footprints.front(), lanes);
  const Work work = workOf(statement, target);
  tile.arithmetic = work.arithmetic * tile.vectors;

  double smallestOperand = 0;
  double largestOperand = 0;
  double guardedVectors = 1;
  for (size_t i = 1; i < statement.buffers.size(); ++i) {
    const Access load = accessOf(statement, footprints, i, tile.level, lanes);
    const double places = std::min<double>(statement.buffers[i].places, work.loads);
    tile.loads += load.isInRegisters ? 0 : load.vectors * places;
    tile.gatheredLanes += load.gatheredLanes * places;
    smallestOperand = i == 1 ? load.vectorsPerStep : std::min(smallestOperand, load.vectorsPerStep);
    largestOperand = std::max(largestOperand, load.vectorsPerStep);
    guardedVectors = i == 1 ? load.vectors : guardedVectors;
  }
  tile.guards = work.guards * guardedVectors;

  const Access store = accessOf(statement, footprints, 0, tile.level, lanes);
  tile.storedVectors = store.vectors;
  tile.stores = store.isInRegisters ? 0 : store.vectors / tile.reductionSteps;
  tile.gatheredLanes += store.gatheredLanes / tile.reductionSteps;
  tile.registers = (accumulates ? store.vectors : 1) + smallestOperand + 1;
  if (accumulates) {
    const double updates = tile.vectors / store.vectors;
    tile.loads += tile.stores;
    tile.chain = tile.reductionSteps > 1 ? updates : 0;
    // Where an operand is used once, LLVM puts a step's sum in that operand's register. With several steps in
    // the tile, the sums then wander over twice the registers.
    const bool wanders = tile.chain > 1 && largestOperand == store.vectors;
    tile.renamed = wanders && 2 * store.vectors >= target.vectorRegisters ? store.vectors : 0;
    tile.spills = std::clamp(tile.registers - target.vectorRegisters, 0.0, store.vectors) * updates;
  }
  tile.cycles = cyclesOf(tile, statement);
  return tile;
}

}  // namespace hone
