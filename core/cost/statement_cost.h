#pragma once

#include <array>
#include <vector>

#include "cost/footprint.h"
#include "target/target.h"

namespace hone {

// Of one execution of a statement, leaving out the arithmetic inside indices.
struct OperationCounts {
  double adds = 0;
  double multiplies = 0;
  double divisions = 0;
  double comparisons = 0;  // With min and max.
  double mathCalls = 0;
  double selects = 0;
  double casts = 0;
  double conditionOperations = 0;  // Whatever works on i64 or bool.
  double indexDivisions = 0;       // These are inside indices, but too slow to leave out.
};

// The innermost unrolled and vectorised loops, which become straight-line code.
struct RegisterTile {
  size_t level = 0;  // Its outermost loop.
  double points = 1;
  double laneUse = 1;  // Of the lanes of its vectors, those that do work.
  double vectors = 1;  // Vector or scalar executions of the statement.
  double storedVectors = 1;
  double loads = 0;
  double gatheredLanes = 0;   // Loaded or stored one at a time, since they are not neighbours.
  double registers = 0;       // Needed to keep the stored values and the smallest operand.
  double reductionSteps = 1;  // Runs in a row that update the same values.
  double instructions = 0;
};

// A first estimate of what a statement asks of the machine. The learned model weighs the parts.
struct StatementCost {
  OperationCounts operations;
  std::vector<Footprint> footprints;  // Follows Statement::buffers.
  std::vector<double> lineBytes;      // By level, over all the buffers.
  RegisterTile tile;
  double instructions = 0;
  double threadBalance = 1;           // The share of the time that threads have work.
  std::array<double, 3> missBytes{};  // What flows into each level of cache.
};

StatementCost estimateCost(const Statement& statement, const Target& target, int threads);

}  // namespace hone
