#include "cost/statement_cost.h"

#include <algorithm>
#include <cmath>

#include "expr/traverse.h"

namespace hone {
namespace {

// In units of one simple vector instruction.
constexpr double kDivisionCost = 5;
constexpr double kMathCallCost = 15;
constexpr double kLoopCost = 1;

bool isDivision(Op op) { return op >= Op::Div && op <= Op::FloorMod; }

void countOperations(const Expr& expr, OperationCounts& counts) {
  const Op op = expr->op;
  if (op == Op::Load) {
    forEachNode(expr, [&](const Expr& node) { counts.indexDivisions += isDivision(node->op) ? 1 : 0; });
    return;
  }
  for (const Expr& operand : expr->args) {
    countOperations(operand, counts);
  }
  if (op == Op::Select) {
    ++counts.selects;
  } else if (op == Op::Cast) {
    ++counts.casts;
  } else if (!isBinary(op) && !isUnary(op)) {
    return;
  } else if (expr[0]->type == DType::Int64 || expr[0]->type == DType::Bool) {
    ++counts.conditionOperations;
  } else if (isTranscendental(op)) {
    ++counts.mathCalls;
  } else if (isDivision(op) || op == Op::Sqrt) {
    ++counts.divisions;
  } else if (isComparison(op) || op == Op::Min || op == Op::Max) {
    ++counts.comparisons;
  } else {
    ++(op == Op::Mul ? counts.multiplies : counts.adds);
  }
}

double instructionsOf(const OperationCounts& counts, const Target& target) {
  const double arithmetic =
      target.fusedMultiplyAdd ? std::max(counts.adds, counts.multiplies) : counts.adds + counts.multiplies;
  return arithmetic + kDivisionCost * counts.divisions + kMathCallCost * counts.mathCalls +
         counts.comparisons + counts.selects + counts.casts + counts.conditionOperations / 2;
}

struct TileAccess {
  double vectors = 1;  // Distinct ones in the tile.
  double gatheredLanes = 0;
};

TileAccess accessInTile(const Statement& statement, const Footprint& footprint, size_t level, double lanes) {
  TileAccess access;
  double elements = 1;
  bool isGathered = false;
  for (size_t i = level; i < statement.loops.size(); ++i) {
    if (footprint.strides[i] == 0) {
      continue;
    }
    const double extent = statement.loops[i].extent();
    const bool isVector = statement.loops[i].role == LoopRole::Vectorized;
    access.vectors *= isVector ? std::ceil(extent / lanes) : extent;
    elements *= extent;
    isGathered |= isVector && footprint.strides[i] != 1;
  }
  access.gatheredLanes = isGathered ? elements : 0;
  return access;
}

RegisterTile registerTileOf(const Statement& statement, const StatementCost& cost, const Target& target) {
  const std::vector<EnclosingLoop>& loops = statement.loops;
  const double lanes = static_cast<double>(target.vectorBytes) / byteSize(statement.value->type);
  RegisterTile tile{.level = loops.size()};
  for (; tile.level > 0; --tile.level) {
    const EnclosingLoop& loop = loops[tile.level - 1];
    if (loop.role == LoopRole::Serial || loop.role == LoopRole::Parallel) {
      break;
    }
    tile.points *= loop.extent();
    tile.vectors *= loop.role == LoopRole::Vectorized ? std::ceil(loop.extent() / lanes) : loop.extent();
  }
  tile.laneUse = tile.points / (tile.vectors * lanes);

  const Footprint& stored = cost.footprints.front();
  for (size_t i = tile.level; i > statement.buffers.front().loopsOutside && stored.strides[i - 1] == 0; --i) {
    tile.reductionSteps *= loops[i - 1].extent();
  }
  const TileAccess store = accessInTile(statement, stored, tile.level, lanes);
  tile.storedVectors = store.vectors;
  tile.gatheredLanes = store.gatheredLanes;

  double smallestOperand = 0;
  for (size_t i = 1; i < statement.buffers.size(); ++i) {
    const TileAccess load = accessInTile(statement, cost.footprints[i], tile.level, lanes);
    tile.loads += load.vectors * statement.buffers[i].places;
    tile.gatheredLanes += load.gatheredLanes * statement.buffers[i].places;
    smallestOperand = i == 1 ? load.vectors : std::min(smallestOperand, load.vectors);
  }
  const bool accumulates = statement.buffers.front().isRead;
  tile.registers = (accumulates ? tile.storedVectors : 1) + smallestOperand + 1;

  // Arithmetic and memory accesses issue side by side. A spilled accumulator is loaded and stored each step.
  const double spilled = accumulates ? std::max(0.0, tile.registers - target.vectorRegisters) : 0;
  const double accesses = tile.loads + tile.storedVectors / tile.reductionSteps + 2 * spilled;
  tile.instructions = std::max(tile.vectors * instructionsOf(cost.operations, target), accesses) +
                      tile.gatheredLanes + kLoopCost;
  return tile;
}

// Data is reused across a loop's iterations if one iteration's fits the cache. So the outermost such loop
// brings in its own footprint, each time that it runs.
double missBytesOf(const Statement& statement, const std::vector<double>& lineBytes, int64_t cacheBytes) {
  double runs = statement.branchShare;
  size_t level = 0;
  for (; level < statement.loops.size() && lineBytes[level + 1] > static_cast<double>(cacheBytes); ++level) {
    runs *= statement.loops[level].extent();
  }
  return runs * lineBytes[level];
}

}  // namespace

StatementCost estimateCost(const Statement& statement, const Target& target, int threads) {
  StatementCost cost;
  countOperations(statement.value, cost.operations);
  cost.lineBytes.resize(statement.loops.size() + 1);
  for (const BufferUse& use : statement.buffers) {
    const Footprint& footprint = cost.footprints.emplace_back(footprintOf(use, statement.loops));
    std::ranges::transform(cost.lineBytes, footprint.lineBytes, cost.lineBytes.begin(), std::plus<>());
  }
  cost.tile = registerTileOf(statement, cost, target);
  cost.instructions = cost.tile.instructions * statement.iterations() / cost.tile.points;

  cost.threadBalance = statement.chunks / (std::ceil(statement.chunks / threads) * threads);
  cost.missBytes = {missBytesOf(statement, cost.lineBytes, target.level1Bytes),
                    missBytesOf(statement, cost.lineBytes, target.level2Bytes),
                    missBytesOf(statement, cost.lineBytes, target.level3Bytes)};
  return cost;
}

}  // namespace hone
