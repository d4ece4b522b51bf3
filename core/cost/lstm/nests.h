#pragma once

#include <optional>
#include <vector>

#include "schedule/state.h"

// A kernel's loops as its steps leave them, in numbers. Nothing is lowered. Level n of a nest is one run of
// its loop n with all that is inside, so level 0 is the whole nest and the last is one point.
namespace hone {

struct NestLevel {
  double trips = 1;  // The mean, where tiles are uneven.
  double mostTrips = 1;
  LoopKind kind = LoopKind::Serial;
  bool isParallel = false;
  bool isReduce = false;
  bool isTiled = false;         // It steps from tile to tile.
  bool isInterchanged = false;  // It lies outside a loop that was written outside it.
  bool isHosts = false;         // It belongs to a stage that this one is computed in.
};

struct NestAccess {
  bool isWeight = false;
  bool isLocal = false;  // Scratch of a stage that has a compute_at.
  int places = 1;
  double elementBytes = 4;
  std::vector<double> strides;    // By loop, in elements; 0 for a host's.
  std::vector<double> elements;   // By level, as are the rest.
  std::vector<double> lineBytes;  // Of the cache lines that they lie in.
  std::vector<double> runBytes;   // Of each run of neighbours.
  std::vector<double> gapBytes;   // From one run to the next; 0 if there is only one.
};

struct ScheduledNest {
  const Stage* stage = nullptr;
  const StageSchedule* schedule = nullptr;
  std::optional<size_t> host;        // The nest that it is computed in, or fused with.
  std::vector<NestLevel> loops;      // Outermost first; only those that repeat.
  size_t accumulatorLevel = 0;       // Where its cache_write is, if it has one.
  std::vector<NestAccess> accesses;  // The store comes first.
  std::vector<double> workingSet;    // By level: the lines of every stage in that loop, in bytes.
  double points = 1;                 // With those that are computed again.
};

// One for each stage that is computed at run time, in order. The schedule must be legal.
std::vector<ScheduledNest> scheduledNests(const ScheduleState& state);

}  // namespace hone
