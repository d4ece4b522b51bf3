#include "cost/features.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cost/statement_cost.h"
#include "loops/traverse.h"

namespace hone {
namespace {

// Uneven tiles repeat each statement in many rare variants. Their rows would only slow training down, so they
// count in the program's totals alone.
constexpr size_t kMaxRows = 6;
constexpr size_t kBufferSlots = 3;
constexpr int kIntensitySamples = 5;

// Each feature is named where it is computed. Trees split on order alone, so values need no scaling.
class RowWriter {
 public:
  explicit RowWriter(std::vector<float>& values, std::vector<std::string>* names = nullptr)
      : values_(values), names_(names) {}

  void beginGroup(std::string_view group) { group_ = group; }
  void add(std::string_view name, double value) {
    values_.push_back(std::isfinite(value) ? static_cast<float>(std::min(value, 1e30)) : 0);
    if (names_ != nullptr) {
      names_->push_back(fmt::format("{}.{}", group_, name));
    }
  }

 private:
  std::vector<float>& values_;
  std::vector<std::string>* names_;
  std::string group_;
};

struct ProgramTotals {
  double statements = 0;
  double instructions = 0;
  double balancedInstructions = 0;  // Counting idle threads' lost time.
  double codeSize = 0;
  double prefetches = 0;
  std::array<double, 3> missBytes{};

  void add(const StatementCost& cost) {
    ++statements;
    instructions += cost.instructions;
    balancedInstructions += cost.instructions / cost.threadBalance;
    codeSize += cost.tile.instructions;
    std::ranges::transform(missBytes, cost.missBytes, missBytes.begin(), std::plus<>());
  }
};

void writeOperations(RowWriter& row, const OperationCounts& counts) {
  row.beginGroup("operations");
  row.add("adds", counts.adds);
  row.add("multiplies", counts.multiplies);
  row.add("divisions", counts.divisions);
  row.add("comparisons", counts.comparisons);
  row.add("math_calls", counts.mathCalls);
  row.add("selects", counts.selects);
  row.add("casts", counts.casts);
  row.add("conditions", counts.conditionOperations);
  row.add("index_divisions", counts.indexDivisions);
}

void writeLoops(RowWriter& row, const Statement& statement, std::string_view group, LoopRole role) {
  double count = 0;
  double product = 1;
  double innermost = 0;
  for (const EnclosingLoop& loop : statement.loops) {
    if (loop.role == role && loop.range.extent() > 1) {
      ++count;
      innermost = loop.extent();
      product *= innermost;
    }
  }
  row.beginGroup(group);
  row.add("count", count);
  row.add("product", product);
  row.add("innermost", innermost);
}

void writeRegisterTile(RowWriter& row, const RegisterTile& tile, const Target& target) {
  row.beginGroup("tile");
  row.add("vectors", tile.vectors);
  row.add("stored_vectors", tile.storedVectors);
  row.add("lane_use", tile.laneUse);
  row.add("loads_per_vector", tile.loads / tile.vectors);
  row.add("gathered_lanes_per_vector", tile.gatheredLanes / tile.vectors);
  row.add("register_pressure", tile.registers / target.vectorRegisters);
  row.add("reduction_steps", tile.reductionSteps);
  row.add("instructions_per_point", tile.instructions / tile.points);
}

// An absent buffer's features are all zero.
struct BufferFeatures {
  double scope = 0;
  double isRead = 0;
  double bytes = 0;
  double lineUse = 0;
  double vectorStride = 0;
  double loopStride = 0;  // Of the innermost loop outside the register tile that moves it.
  double reuseCount = 0;  // Of the innermost such loop that does not, as are the next three.
  double reuseIterations = 0;
  double reuseBytes = 0;
  double reuseOwnBytes = 0;
  double passes = 0;  // How often the loops outside the register tile go over all of it.
};

BufferFeatures describeBuffer(const Statement& statement, const StatementCost& cost, size_t position) {
  const BufferUse& use = statement.buffers[position];
  const Footprint& footprint = cost.footprints[position];
  BufferFeatures buffer{.scope = 1.0 + use.scope,
                        .isRead = use.isRead ? 1.0 : 0.0,
                        .bytes = footprint.bytes.front(),
                        .lineUse = footprint.bytes[cost.tile.level] / footprint.lineBytes[cost.tile.level],
                        .passes = 1};
  for (size_t i = use.loopsOutside; i < statement.loops.size(); ++i) {
    const EnclosingLoop& loop = statement.loops[i];
    const double stride = footprint.strides[i];
    if (loop.role == LoopRole::Vectorized) {
      buffer.vectorStride = stride;
    } else if (i < cost.tile.level && stride > 0) {
      buffer.loopStride = stride * byteSize(use.type.dtype);
    } else if (i < cost.tile.level && loop.range.extent() > 1) {
      buffer.reuseCount = loop.extent();
      buffer.reuseIterations = statement.iterationsFrom(i + 1);
      buffer.reuseBytes = cost.lineBytes[i + 1];
      buffer.reuseOwnBytes = footprint.lineBytes[i + 1];
      buffer.passes *= loop.extent();
    }
  }
  return buffer;
}

// The stored buffer, then the operands in the order written, which is the same in all of a task's schedules.
void writeBuffers(RowWriter& row, const Statement& statement, const StatementCost& cost,
                  const Target& target) {
  const auto level1 = static_cast<double>(target.level1Bytes);
  for (size_t slot = 0; slot < kBufferSlots; ++slot) {
    const BufferFeatures buffer =
        slot < statement.buffers.size() ? describeBuffer(statement, cost, slot) : BufferFeatures();
    row.beginGroup(fmt::format("buffer{}", slot));
    row.add("scope", buffer.scope);
    row.add("is_read", buffer.isRead);
    row.add("bytes", buffer.bytes);
    row.add("line_use", buffer.lineUse);
    row.add("vector_stride", buffer.vectorStride);
    row.add("loop_stride_bytes", buffer.loopStride);
    row.add("reuse_count", buffer.reuseCount);
    row.add("reuse_iterations", buffer.reuseIterations);
    row.add("reuse_distance_over_l1", buffer.reuseBytes / level1);
    row.add("reused_bytes_over_l1", buffer.reuseOwnBytes / level1);
    row.add("passes", buffer.passes);
  }
}

// Executions per byte touched, from the register tile out to the whole nest.
void writeIntensity(RowWriter& row, const Statement& statement, const StatementCost& cost) {
  row.beginGroup("intensity");
  for (int sample = 0; sample < kIntensitySamples; ++sample) {
    const size_t level = cost.tile.level * (kIntensitySamples - 1 - sample) / (kIntensitySamples - 1);
    row.add(std::to_string(sample), statement.iterationsFrom(level) / cost.lineBytes[level]);
  }
}

void writeMisses(RowWriter& row, const std::array<double, 3>& missBytes, double flops) {
  row.add("l1_miss_bytes_per_flop", missBytes[0] / flops);
  row.add("l2_miss_bytes_per_flop", missBytes[1] / flops);
  row.add("l3_miss_bytes_per_flop", missBytes[2] / flops);
}

void writeRow(RowWriter& row, const Statement& statement, const StatementCost& cost,
              const ProgramTotals& totals, const FeatureContext& context) {
  const double flops = std::max(context.flops, 1.0);
  writeOperations(row, cost.operations);
  writeLoops(row, statement, "vectorized", LoopRole::Vectorized);
  writeLoops(row, statement, "unrolled", LoopRole::Unrolled);
  writeLoops(row, statement, "parallel", LoopRole::Parallel);
  writeLoops(row, statement, "serial", LoopRole::Serial);
  writeRegisterTile(row, cost.tile, context.target);
  writeBuffers(row, statement, cost, context.target);
  writeIntensity(row, statement, cost);

  row.beginGroup("statement");
  row.add("iterations", statement.iterations());
  row.add("inner_branches", statement.innerBranches);
  row.add("work_share", cost.instructions / totals.instructions);
  row.add("instructions_per_flop", cost.instructions / flops);
  row.add("thread_balance", cost.threadBalance);
  row.add("instructions_per_chunk", cost.instructions / statement.chunks);
  row.add("scratch_over_l2", statement.threadScratchBytes / static_cast<double>(context.target.level2Bytes));
  writeMisses(row, cost.missBytes, flops);

  row.beginGroup("program");
  row.add("flops", flops);
  row.add("statements", totals.statements);
  row.add("code_size", totals.codeSize);
  row.add("prefetches", totals.prefetches);
  row.add("instructions_per_flop", totals.instructions / flops);
  row.add("balanced_instructions_per_flop", totals.balancedInstructions / flops);
  writeMisses(row, totals.missBytes, flops);
}

}  // namespace

const std::vector<std::string>& featureNames() {
  static const std::vector<std::string> kNames = [] {
    std::vector<float> values;
    std::vector<std::string> names;
    RowWriter row(values, &names);
    writeRow(row, {}, {.lineBytes = {1}}, {}, {});
    return names;
  }();
  return kNames;
}

Features extractFeatures(const LoopProgram& program, const FeatureContext& context) {
  const std::vector<Statement> statements = collectStatements(program);
  std::vector<StatementCost> costs;
  ProgramTotals totals;
  for (const Statement& statement : statements) {
    totals.add(costs.emplace_back(estimateCost(statement, context.target, context.threads)));
  }
  forEachStatement(program.body,
                   [&](const Stmt& stmt) { totals.prefetches += stmt->kind == StmtKind::Prefetch ? 1 : 0; });

  std::vector<size_t> order(statements.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(-costs[i].instructions, i); });
  order.resize(std::min(order.size(), kMaxRows));

  Features features;
  features.values.reserve(order.size() * featureNames().size());
  RowWriter row(features.values);
  for (size_t i : order) {
    writeRow(row, statements[i], costs[i], totals, context);
  }
  return features;
}

}  // namespace hone
