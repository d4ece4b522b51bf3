#include "cost/lstm/encoding.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "cost/analysis/operations.h"
#include "cost/lstm/nests.h"
#include "lower/device.h"
#include "support/bytes.h"

namespace hone {
namespace {

constexpr size_t kLoopsEncoded = 6;  // The innermost.
constexpr size_t kAccessesEncoded = 4;
constexpr double kSecondsPerInstruction = 1e-9;
constexpr double kPageBytes = 4096;  // Lines this far apart share a set of the first cache.

double logOf(double value) { return std::log2(1 + value); }
double logRatio(double part, double whole) { return std::log2(part / whole + 1.0 / 256); }

// The innermost loops that become straight-line code.
struct Tile {
  size_t level = 0;
  std::optional<size_t> vectorLoop;
  double lanes = 1;
  double points = 1;
  double vectors = 1;  // Vector or scalar executions of the statement.
  double loads = 0;
  double gatheredLanes = 0;
  double storedVectors = 1;
};

struct Traffic {
  double lines = 0;
  double runs = 0;
};

class StatementEncoder {
 public:
  StatementEncoder(const ScheduledNest& nest, const FeatureContext& context, std::vector<float>& row)
      : nest_(nest),
        context_(context),
        row_(row),
        tile_(findTile()),
        vectors_(nest.points / tile_.points * tile_.vectors) {
    for (const NestLevel& loop : nest.loops) {
      chunks_ *= loop.isParallel ? loop.trips : 1;
      chunkLevel_ += loop.isParallel ? 1 : 0;
    }
    threadsBusy_ = chunks_ / std::ceil(chunks_ / context.threads);
  }

  void encode(bool isOutput) {
    const OperationCounts counts = countOperations(nest_.stage->body);
    const double instructions = 1 + (tile_.loads + tile_.gatheredLanes) / tile_.vectors;
    add(nest_.host ? static_cast<double>(*nest_.host) : -1, nest_.schedule->fusedWith.has_value(),
        std::log(kSecondsPerInstruction * vectors_ * instructions / threadsBusy_));
    addStage(isOutput);
    addOperations(counts);
    addTile();
    addThreads();
    addMemory();
    addAccesses();
    addLoops();
  }

 private:
  void add(auto... values) { (row_.push_back(static_cast<float>(values)), ...); }

  // How many of the tile's vectors an access needs, and whether it takes their lanes one by one.
  std::pair<double, bool> vectorsOf(const NestAccess& access, const Tile& tile) const {
    const double stride = tile.vectorLoop ? access.strides[*tile.vectorLoop] : 0;
    double count = 1;
    for (size_t loop = tile.level; loop < nest_.loops.size(); ++loop) {
      const double trips = nest_.loops[loop].trips;
      count *= access.strides[loop] == 0 ? 1
               : loop == tile.vectorLoop ? std::ceil(trips / tile.lanes)
                                         : trips;
    }
    return {count, stride > 1};
  }

  Tile findTile() const {
    Tile tile{.level = nest_.loops.size(),
              .lanes = context_.target.vectorBytes / nest_.accesses[0].elementBytes};
    for (; tile.level > 0 && !nest_.loops[tile.level - 1].isHosts &&
           nest_.loops[tile.level - 1].kind != LoopKind::Serial;
         --tile.level) {
      const NestLevel& loop = nest_.loops[tile.level - 1];
      const bool isVector = loop.kind == LoopKind::Vectorized;
      tile.vectorLoop = isVector ? std::optional(tile.level - 1) : tile.vectorLoop;
      tile.points *= loop.trips;
      tile.vectors *= isVector
                          ? std::ceil(loop.mostTrips / tile.lanes) * (1 + loop.trips / loop.mostTrips) / 2
                          : loop.trips;
    }
    tile.storedVectors = vectorsOf(nest_.accesses[0], tile).first;
    for (const NestAccess& access : std::span(nest_.accesses).subspan(1)) {
      const auto [count, isGathered] = vectorsOf(access, tile);
      tile.loads += count * access.places;
      tile.gatheredLanes += isGathered ? count * access.places * tile.points / tile.vectors : 0;
    }
    return tile;
  }

  void addStage(bool isOutput) {
    const Stage& stage = *nest_.stage;
    const StageSchedule& schedule = *nest_.schedule;
    double entries = 1;
    for (const NestLevel& loop : nest_.loops) {
      entries *= loop.isHosts ? loop.trips : 1;
    }
    const double written = std::max(pointCount(stage.allAxes()), 1.0);
    add(logOf(written), logOf(nest_.points / written), logOf(vectors_), logOf(vectors_ / entries),
        logOf(pointCount(stage.reduceAxes)), stage.isReduction(), stage.scatter.has_value(), isOutput);
    add(schedule.computedAt.has_value(), schedule.fusedWith.has_value(), schedule.foldedAxis.has_value(),
        schedule.accumulatedAt.has_value(),
        schedule.accumulatedAt ? logOf(nest_.accesses[0].elements[nest_.accumulatorLevel] / tile_.lanes) : 0);
    const auto lines = schedule.prefetched.empty() ? 0 : schedule.prefetched[0].lines;
    add(schedule.prefetched.size(), logOf(static_cast<double>(lines)));
  }

  void addOperations(const OperationCounts& counts) {
    const ArithmeticCounts& floats = counts.floats;
    const double places =
        std::accumulate(nest_.accesses.begin() + 1, nest_.accesses.end(), 0.0,
                        [](double sum, const NestAccess& access) { return sum + access.places; });
    add(logOf(floats.multiplyAdds + floats.adds),
        logOf(floats.multiplies + floats.comparisons + floats.others), logOf(floats.divisions),
        logOf(floats.mathCalls), logOf(counts.selects), logOf(counts.booleans),
        logOf(counts.integers.divisions), logOf(places), logOf(static_cast<double>(nest_.accesses.size())));
  }

  void addTile() {
    double reductionSteps = 1;
    for (size_t loop = tile_.level; loop > 0 && nest_.loops[loop - 1].isReduce; --loop) {
      reductionSteps *= nest_.loops[loop - 1].trips;
    }
    const NestLevel vector = tile_.vectorLoop ? nest_.loops[*tile_.vectorLoop] : NestLevel();
    const double registers = context_.target.vectorRegisters;
    add(tile_.vectorLoop.has_value(), tile_.points / tile_.vectors / tile_.lanes,
        logOf(vector.mostTrips / tile_.lanes), std::fmod(vector.mostTrips, tile_.lanes) != 0,
        vector.trips / vector.mostTrips, logOf(tile_.vectors), logOf(tile_.storedVectors),
        std::clamp(tile_.storedVectors / registers - 0.75, 0.0, 1.0),
        logOf(tile_.vectors / tile_.storedVectors), logRatio(tile_.loads, tile_.vectors),
        logOf(tile_.gatheredLanes / tile_.vectors), logOf(tile_.loads / registers), logOf(reductionSteps),
        logRatio(tile_.storedVectors, tile_.vectors * reductionSteps));
  }

  void addThreads() {
    const bool isShared = context_.threads > 1 && chunks_ > 1;
    add(context_.threads > 1, isShared, threadsBusy_ / context_.threads,
        isShared ? logOf(chunks_ / context_.threads) : 0, isShared ? logOf(vectors_ / chunks_) : 0,
        isShared && !nest_.accesses[0].isLocal ? logOf(kPageBytes / nest_.accesses[0].runBytes[chunkLevel_])
                                               : 0);
  }

  // Of a cache's sets, those that lines this far apart fall in.
  static double setShareOf(double gapBytes, double wayBytes) {
    const auto gap = static_cast<uint64_t>(gapBytes);
    return gap == 0 ? 1
                    : std::min(1.0, kCacheLineBytes / std::min(wayBytes, std::exp2(std::countr_zero(gap))));
  }

  // A loop's iterations reuse lines as far as what one of them touches stays in the cache.
  Traffic trafficOf(const NestAccess& access, double cacheBytes, double wayBytes) const {
    const auto lostAt = [&](size_t level) {
      const double share = std::min(1.0, setShareOf(access.isLocal ? 0 : access.gapBytes[level], wayBytes) *
                                             std::ceil(access.runBytes[level] / kCacheLineBytes));
      const double bytes = std::max(nest_.workingSet[level], access.lineBytes[level] / share);
      return 1 / (1 + std::pow(cacheBytes / bytes, 3));
    };
    size_t level = nest_.loops.size();
    double bytes = access.lineBytes[level];
    double runBytes = access.runBytes[level];
    for (; level > 0; --level) {
      const double lost = lostAt(level);
      const double growth = access.lineBytes[level - 1] / access.lineBytes[level];
      bytes *= std::lerp(growth, nest_.loops[level - 1].trips, lost);
      runBytes = std::lerp(access.runBytes[level - 1], runBytes, lost);
    }
    bytes *= access.isWeight  ? 1
             : access.isLocal ? 1 / (1 + std::pow(cacheBytes / access.lineBytes[0], 2))
                              : lostAt(0);
    return {bytes / kCacheLineBytes, bytes / std::clamp<double>(runBytes, kCacheLineBytes, kPageBytes)};
  }

  void addMemory() {
    const auto first = static_cast<double>(context_.target.level1Bytes);
    const auto second = static_cast<double>(context_.target.level2Bytes);
    const double reached = second * threadsBusy_;
    for (const auto& [cacheBytes, wayBytes] : {std::pair(first, kPageBytes),
                                               {first * 4, kCacheLineBytes},
                                               {second / 2, kPageBytes},
                                               {reached * 2, kCacheLineBytes},
                                               {second * 12, kCacheLineBytes}}) {
      const Traffic stored = trafficOf(nest_.accesses[0], cacheBytes, wayBytes);
      Traffic read;
      for (const NestAccess& access : std::span(nest_.accesses).subspan(1)) {
        const Traffic traffic = trafficOf(access, cacheBytes, wayBytes);
        read = {read.lines + traffic.lines, read.runs + traffic.runs};
      }
      add(logRatio(stored.lines, vectors_), logRatio(read.lines, vectors_),
          logRatio(4 * (stored.runs + read.runs), vectors_));
    }
    double weightBytes = 0;
    for (const NestAccess& access : nest_.accesses) {
      weightBytes += access.isWeight ? access.lineBytes[0] : 0;
    }
    add(logRatio(nest_.workingSet[0], reached), logRatio(weightBytes / kCacheLineBytes, vectors_));
  }

  // The store, and then the reads that cost the most.
  void addAccesses() {
    std::vector<const NestAccess*> order;
    std::ranges::for_each(nest_.accesses, [&](const NestAccess& access) { order.push_back(&access); });
    std::ranges::sort(order.begin() + 1, order.end(), {}, [&](const NestAccess* access) {
      return std::tuple(access->isWeight, !vectorsOf(*access, tile_).second, -access->places,
                        -access->elements[0], access);
    });
    for (size_t slot = 0; slot < kAccessesEncoded; ++slot) {
      const NestAccess& access = *order[std::min(slot, order.size() - 1)];
      const double vectorStride = tile_.vectorLoop ? access.strides[*tile_.vectorLoop] : 0;
      const double loopStride = tile_.level > 0 ? access.strides[tile_.level - 1] * access.elementBytes : 0;
      const size_t walked = tile_.level > 0 ? tile_.level - 1 : 0;
      const size_t start = row_.size();
      add(access.isWeight, access.isLocal, logOf(access.places), vectorStride == 1,
          vectorStride > 1 && vectorStride <= 4, vectorStride > 4,
          logOf(std::min(loopStride, 2 * kPageBytes) / kCacheLineBytes), loopStride == 0,
          std::log2(setShareOf(access.gapBytes[walked], kPageBytes)),
          logOf(access.runBytes[walked] / kCacheLineBytes),
          logOf(access.lineBytes[walked] / access.runBytes[walked]),
          logRatio(access.lineBytes[0], static_cast<double>(context_.target.level2Bytes)));
      if (slot >= order.size()) {
        std::fill(row_.begin() + static_cast<ptrdiff_t>(start), row_.end(), 0);
      }
    }
  }

  // From the register tile outwards.
  void addLoops() {
    for (size_t depth = 1; depth <= kLoopsEncoded; ++depth) {
      const bool exists = depth <= tile_.level;
      const NestLevel loop = exists ? nest_.loops[tile_.level - depth] : NestLevel();
      const double bytes = exists ? nest_.workingSet[tile_.level - depth] : 0;
      add(std::log2(loop.trips), loop.trips < loop.mostTrips, loop.isReduce,
          loop.isParallel && context_.threads > 1, loop.kind != LoopKind::Serial, loop.isTiled,
          loop.isInterchanged, loop.isHosts,
          logOf(4 * bytes / static_cast<double>(context_.target.level1Bytes)));
    }
  }

  const ScheduledNest& nest_;
  const FeatureContext& context_;
  std::vector<float>& row_;
  Tile tile_;
  double vectors_;  // In the whole program.
  double chunks_ = 1;
  size_t chunkLevel_ = 0;
  double threadsBusy_ = 1;
};

}  // namespace

size_t encodedInputs() {
  static const size_t kInputs =
      encodeProgram({.stages = {{"x", {}, constant(DType::Float32, 0.0)}}}, {}, {}).values.size() -
      kFirstInputColumn;
  return kInputs;
}

Features encodeProgram(const Kernel& kernel, const Schedule& schedule, const FeatureContext& context) {
  ScheduleState state(kernel);
  for (const Step& step : schedule.steps) {
    state.apply(step);
  }
  loweringOf(schedule).checkLegality(state);
  Features features;
  for (const ScheduledNest& nest : scheduledNests(state)) {
    StatementEncoder(nest, context, features.values).encode(nest.stage == &state.kernel().output());
  }
  return features;
}

}  // namespace hone
