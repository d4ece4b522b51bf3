#pragma once

#include <cmath>
#include <set>
#include <string>

#include "schedule/sketches/register_tiles.h"
#include "schedule/sketches/writer.h"
#include "schedule/state.h"
#include "schedule/winograd.h"

// The rules that sketches are made of. Each looks only at how stages read each other.
namespace hone {

// Below this, starting other threads costs more than it saves.
inline constexpr double kCyclesWorthThreads = 20000;

// What one core streams from main memory, where a model's weights are by the time that it runs again.
inline constexpr double kMemoryBytesPerCycle = 4;

// Arithmetic and prefetched memory traffic run side by side, though never perfectly.
inline double overlappedCycles(double arithmetic, double streaming) {
  return std::hypot(arithmetic, streaming);
}

// Whether the stage only copies, reorders or pads.
bool onlyMovesData(const Stage& stage);

// Inlines each stage that is cheaper to recompute than to store, and returns those steps.
Schedule inlineCheapStages(ScheduleState& state);

// A stage with no reduction, computed whole: vectors along its contiguous axis, threads over the outer ones.
void scheduleWhole(SketchWriter& writer, const Stage& stage, const Target& target);
// The same, computed a tile at a time inside another stage's loop.
void scheduleInside(SketchWriter& writer, const Stage& stage, const Attachment& place, const Target& target);

// A reduction as blocks for the cache and tiles for the registers, with its weights packed. It also places
// the stages that only it reads, and the output if no other rule has it and it reads the reduction element by
// element.
class ReductionRule {
 public:
  ReductionRule(const Kernel& kernel, const Stage& reduction, bool outputIsFree, const Target& target);

  std::set<std::string> stagesCovered() const;
  double estimatedCycles() const;
  void write(SketchWriter& writer) const;

 private:
  struct Plan;
  struct Nest;
  Plan decide(SketchWriter& writer) const;
  Nest tileLoops(SketchWriter& writer, const Stage& stage, const Plan& plan, int levels) const;
  void writeReduction(SketchWriter& writer, const Plan& plan, const Nest& outer) const;
  void packWeights(SketchWriter& writer, const Plan& plan) const;

  Target target_;
  Stage reduction_;
  Stage host_;  // Owns the outer loops: the output, or the reduction itself.
  std::vector<Stage> producers_;
  std::vector<std::pair<Expr, std::string>> weights_;  // Each load to pack, and the packed tensor's name.
  int64_t weightBytes_ = 0;
  int64_t dataBytes_ = 0;
  bool sharesData_ = false;  // Every vector of a result row reads the same data, as in a matrix product.
  TileAxes axes_;
  std::vector<RegisterTile> tiles_;
};

// The stages of `rewriteAsWinograd`: a block of tiles is transformed, multiplied and transformed back while
// it is in cache.
class WinogradRule {
 public:
  WinogradRule(const Kernel& rewritten, WinogradStages names, const Target& target);

  std::set<std::string> stagesCovered() const;
  double estimatedCycles() const;
  void write(SketchWriter& writer) const;

 private:
  static void writeTransform(SketchWriter& writer, const std::string& second, const Words& secondLoops,
                             const std::string& first, const Words& firstLoops,
                             const std::string& vectorLoop);

  Target target_;
  WinogradStages names_;
  Stage product_;
  std::string output_;
  std::string packedWeights_;
  int64_t tileCount_;
  int64_t points_;  // Of one tile's transform.
  int64_t inputChannels_;
  int64_t outputChannels_;
  std::vector<RegisterTile> tiles_;
};

}  // namespace hone
