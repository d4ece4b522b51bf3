#include "lower/winograd_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ranges>

#include "expr/simplify.h"
#include "expr/symbol.h"
#include "expr/traverse.h"
#include "loops/launches.h"
#include "loops/traverse.h"
#include "lower/windows.h"
#include "schedule/algorithms/winograd_tiles.h"
#include "schedule/steps/algorithm.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kCpuLanes = 16;
constexpr int64_t kMostGpuLanes = 128;
// The direct sum takes this many channels at a time.
constexpr int64_t kChannelBlock = 32;
constexpr int64_t kMaxInlinedNodes = 20000;
// Keeps the squares of a dead channel's scale from being subnormal, which is slow on some CPUs.
constexpr double kLeastScale = 0x1p-30;
// A filter skips a channel if that has less than this much of its usual share in a filter's energy.
constexpr double kLeastReadShare = 1e-4;

// A probe counts by its weakest group of channels, so that it cannot vouch for a tile through a few huge
// ones, which a filter may not read. A small group would often be all zeros.
int64_t groupsOf(int64_t channels) {
  constexpr int64_t kFewestInGroup = 16;
  constexpr int64_t kMostGroups = 4;
  return std::clamp<int64_t>(std::bit_floor<uint64_t>(channels / kFewestInGroup), 1, kMostGroups);
}

// The guard's loops for one tile. Channels and filters go side by side in *lanes*: those of a vector on a
// CPU, and the threads of a block on a GPU.
class TileGuard {
 public:
  explicit TileGuard(const ScheduleState& state)
      : state_(state),
        use_(state.winograd().value()),
        stage_(use_.convolution.stage),
        tiles_(use_),
        channels_(fixedExtent(tiles_.channelAxis().extent)),
        filters_(fixedExtent(tiles_.filterAxis().extent)),
        isForGpu_(state.isForGpu()),
        lanes_(isForGpu_
                   ? std::clamp<int64_t>(std::bit_floor<uint64_t>(channels_), kWarpThreads, kMostGpuLanes)
                   : kCpuLanes),
        lane_(isForGpu_ ? threadNumber() : counter("lane")) {}

  int64_t lanes() const { return lanes_; }
  Expr tileCount() const { return simplify(tiles_.tileAxis().extent); }
  std::string named(std::string_view part) const { return fmt::format("{}.guard.{}", stage_, part); }
  Expr counter(std::string_view part) const { return variable(named(part)); }

  // For the tile counter("t").
  Stmt build() const {
    const std::vector<Expr> probes = tiles_.probes();
    const int64_t groups = groupsOf(channels_);
    Expr whole = element("energy", {probes.size(), 0});
    for (int64_t group = 1; group < groups; ++group) {
      whole = whole + element("energy", {probes.size(), group});
    }
    const Precision precision = state_.narrowing().isEmpty() ? Precision::Float32 : tiles_.precision();
    const Expr least = whole * constant(DType::Float32, 1 / tiles_.mostEnergyRatio(precision));
    // A square overflows long before a transform does.
    Expr isSafe = isFinite(whole);
    for (int64_t i = 0; i < std::ssize(probes) * groups; ++i) {
      isSafe = both(isSafe, lessEqual(least, element("energy", {i / groups, i % groups}) * groups));
    }
    const Stmt secondTest =
        repeat("filters", ceilDiv(filters_, lanes_), unlessFiltersVouch(probes, least, buildDirectSums()));
    return shared("energy", {probes.size() + 1},
                  makeBlock({buildEnergies(probes), sumLanes("energy", std::ssize(probes) + 1, groups),
                             makeIf(unary(Op::Not, isSafe), secondTest)}));
  }

  std::vector<GuardWeight> weights() const {
    const auto [c, k] = std::array{variable("c"), variable("k")};
    const Axis channels = tiles_.channelAxis();
    const Axis filters = tiles_.filterAxis();
    Kernel kernel = use_.direct;
    const auto add = [&](const char* name, std::vector<Axis> axes, const Expr& term,
                         std::vector<Axis> over = {}) {
      const Reducer reducer = over.empty() ? Reducer::None : Reducer::Sum;
      kernel.stages.push_back({kernel.freshName(name), std::move(axes), term, reducer, std::move(over)});
      return kernel.output();
    };
    const auto oneIf = [](const Expr& condition) { return cast(DType::Float32, condition); };
    const Axis r{"r", tiles_.down().pieceTaps()};
    const Axis s{"s", tiles_.across().pieceTaps()};
    const Expr tap = tiles_.weight(k, c, r.index(), s.index());
    const Stage taps = add("taps", {filters, channels}, tap * tap / fixedExtent(r.extent * s.extent), {r, s});
    const Stage strengths = add("strengths", {filters}, taps({k, c}), {channels});
    const Expr isLiving = less(0, strengths({k}));
    const Expr share = select(isLiving, taps({k, c}) / strengths({k}), 0);
    const Stage shares = add("shares", {channels}, share, {filters});
    const Expr isRead =
        less(shares({c}) * constant(DType::Float32, kLeastReadShare / static_cast<double>(filters_)), share);

    // 1 where a filter reads a channel. One whose weights are all zero has no error, and passes as reading
    // all.
    const Expr filter = min(variable("block") * lanes_ + variable("lane"), filters_ - 1);
    add("reads", {{"block", ceilDiv(filters_, lanes_)}, channels, {"lane", lanes_}},
        cast(DType::UInt8, substitute(either(isRead, unary(Op::Not, isLiving)), {{"k", filter}})));
    const Kernel reads = kernel;

    // For each channel, the root mean square of the weights that read it: in row 0 for whole tiles, and in
    // row 1 for probes, which leave out a channel that any filter skips.
    const Stage squares = add("squares", {channels}, taps({k, c}), {filters});
    const Stage readers = add("readers", {channels}, oneIf(isRead), {filters});
    const Stage living = add("living", {}, oneIf(isLiving), {filters});
    const Expr counts = either(less(variable("row"), 1), lessEqual(living({}), readers({c})));
    const Expr scale =
        max(unary(Op::Sqrt, squares({c}) / max(readers({c}), 1)), constant(DType::Float32, kLeastScale));
    add("scales", {{"row", 2}, {"c", roundUp(channels_, lanes_)}},
        select(less(c, channels_), select(counts, scale, 0), 0));
    return {{named("scales"), kernel}, {named("reads"), reads}};
  }

 private:
  Expr element(std::string_view buffer, std::vector<Expr> indices) const {
    return load(named(buffer), DType::Float32, std::move(indices));
  }

  // An element of a lane's registers.
  Expr own(std::string_view buffer, const Expr& index) const {
    return element(buffer, {index, isForGpu_ ? 0 : lane_});
  }

  Stmt registers(std::string_view buffer, int64_t count, Stmt body) const {
    const Stmt clear =
        repeat("clear", count, eachLane(makeStore(own(buffer, counter("clear")), zero(), stage_)),
               LoopKind::Unrolled);
    return makeAllocate(named(buffer), {DType::Float32, {count, isForGpu_ ? 1 : lanes_}}, MemoryScope::Stack,
                        makeBlock({clear, std::move(body)}));
  }

  // Memory that every lane sees, with one more dimension for the lanes.
  Stmt shared(std::string_view buffer, Shape shape, Stmt body) const {
    shape.emplace_back(lanes_);
    return makeAllocate(named(buffer), {DType::Float32, std::move(shape)},
                        isForGpu_ ? MemoryScope::Block : MemoryScope::Thread, std::move(body));
  }

  Stmt repeat(std::string_view name, int64_t count, Stmt body, LoopKind kind = LoopKind::Serial) const {
    return makeFor({named(name), 0, count}, kind, std::move(body));
  }

  Stmt firstLanes(int64_t count, Stmt body) const {
    return isForGpu_ ? makeIf(less(lane_, count), std::move(body))
                     : repeat("lane", count, std::move(body), LoopKind::Vectorized);
  }

  Stmt eachLane(Stmt body) const { return firstLanes(lanes_, std::move(body)); }
  // For what is seldom run, and would take long to compile as a gathered or masked vector.
  Stmt laneByLane(Stmt body) const {
    return isForGpu_ ? eachLane(std::move(body)) : repeat("lane", lanes_, std::move(body));
  }
  Stmt addTo(const Expr& sum, const Expr& term) const { return makeStore(sum, sum + term, stage_); }
  static Expr zero() { return constant(DType::Float32, 0.0); }

  // Leaves each row as `parts` sums, in its first lanes.
  Stmt sumLanes(std::string_view buffer, int64_t rows, int64_t parts) const {
    const Stmt wait = isForGpu_ ? makeBarrier() : makeBlock({});
    std::vector<Stmt> rounds{wait};
    for (int64_t half = lanes_ / 2; half >= parts; half /= 2) {
      const Expr row = counter("row");
      const Stmt add = addTo(element(buffer, {row, lane_}), element(buffer, {row, lane_ + half}));
      rounds.insert(rounds.end(), {repeat("row", rows, firstLanes(half, add), LoopKind::Unrolled), wait});
    }
    return makeBlock(std::move(rounds));
  }

  // A GPU's threads each go their own way, so `body` must not make them wait for each other.
  Stmt unlessInEveryLane(const Expr& holds, Stmt body) const {
    if (isForGpu_) {
      return makeIf(unary(Op::Not, holds), std::move(body));
    }
    const Stmt vote = makeStore(element("votes", {0, lane_}), cast(DType::Float32, holds), stage_);
    return shared("votes", {1},
                  makeBlock({eachLane(vote), sumLanes("votes", 1, 1),
                             makeIf(less(element("votes", {0, 0}), lanes_), std::move(body))}));
  }

  // The stage as the schedule leaves it, if all of it is in memory. Its axes may have been fused.
  const Stage* storedAs(const Stage& stage) const {
    const Stage* scheduled = state_.kernel().findStage(stage.name);
    // Weights that are kept narrow are widened in place, or else a copy would have to be prepared.
    const bool isWidening = !stage.isReduction() && compileTimeTensors(use_.direct).contains(stage.name);
    const bool isStored = scheduled != nullptr && !isWidening && !state_.scheduleOf(stage.name).computedAt &&
                          !state_.scheduleOf(stage.name).hasEpilogue &&
                          typicalCount(scheduled->type().shape) == typicalCount(stage.type().shape);
    return isStored ? scheduled : nullptr;
  }

  // An expression of WinogradTiles in this tile, with the stages that are not stored computed in place.
  Expr placed(Expr expr, Substitution variables) const {
    for (const Stage& stage : std::views::reverse(use_.direct.stages)) {
      const Stage* stored = storedAs(stage);
      if (!loadsFrom(expr, stage.name) || (stored != nullptr && stored->type() == stage.type())) {
        continue;
      }
      if (stored == nullptr && (stage.isReduction() || nodeCount(expr) > kMaxInlinedNodes)) {
        state_.blame<AlgorithmStep>(
            {}, fmt::format("Winograd reads '{}' again to check it, so it must be stored whole", stage.name));
      }
      expr = replaceLoads(expr, stage.name, [&](const Expr& read) {
        return stored != nullptr ? (*stored)(unfused(read->args, stage.type().shape, stored->type().shape))
                                 : bodyAt(stage, read->args);
      });
    }
    variables["t"] = counter("t");
    return substitute(expr, variables);
  }

  // By lanes: the energy of each probe, and then of the whole tile.
  Stmt buildEnergies(const std::vector<Expr>& probes) const {
    const Expr channel = counter("channels") * lanes_ + lane_;
    const auto squareOf = [&](const Expr& input) {
      const Expr value = select(less(channel, channels_), placed(input, {{"c", channel}}), 0);
      return value * value;
    };
    const auto weightIn = [&](int row) {
      return element("scales", {row, channel}) * element("scales", {row, channel});
    };
    const auto overChannels = [&](const Stmt& body) {
      return repeat("channels", ceilDiv(channels_, lanes_), eachLane(body));
    };
    Expr rowOfSquares = squareOf(tiles_.input(counter("row"), 0));
    for (int column = 1; column < tiles_.across().transform().points(); ++column) {
      rowOfSquares = rowOfSquares + squareOf(tiles_.input(counter("row"), column));
    }
    std::vector<Stmt> measures;
    for (size_t probe = 0; probe < probes.size(); ++probe) {
      measures.push_back(addTo(own("squares", probe), weightIn(1) * squareOf(probes[probe])));
    }
    const Stmt measureRow = overChannels(addTo(own("squares", probes.size()), weightIn(0) * rowOfSquares));
    const Expr row = counter("row");
    const Stmt keep = eachLane(makeStore(element("energy", {row, lane_}), own("squares", row), stage_));
    const int64_t rows = std::ssize(probes) + 1;
    return registers(
        "squares", rows,
        makeBlock({repeat("row", tiles_.down().transform().points(), measureRow),
                   overChannels(makeBlock(measures)), repeat("row", rows, keep, LoopKind::Unrolled)}));
  }

  // Sparse weights have no channels that every filter reads, so no tile passes the first test. Here each of a
  // block of filters measures the probes by the channels that it does read.
  Stmt unlessFiltersVouch(const std::vector<Expr>& probes, const Expr& least, Stmt otherwise) const {
    const Expr c = counter("c");
    const Expr reads =
        cast(DType::Float32, load(named("reads"), DType::UInt8, {counter("filters"), c, lane_}));
    std::vector<Stmt> measures;
    Expr vouches = isFinite(least);
    for (size_t probe = 0; probe < probes.size(); ++probe) {
      const Expr value = placed(probes[probe], {{"c", c}}) * element("scales", {0, c});
      measures.push_back(addTo(own("seen", probe), reads * (value * value)));
      vouches = both(vouches, lessEqual(least, own("seen", probe)));
    }
    return registers("seen", std::ssize(probes),
                     makeBlock({repeat("c", channels_, eachLane(makeBlock(measures))),
                                unlessInEveryLane(vouches, std::move(otherwise))}));
  }

  // For one block of filters. It reads the weights as the library stores them, so each tap's are first put
  // side by side.
  Stmt buildDirectSums() const {
    const int64_t height = tiles_.down().tileSize();
    const int64_t width = tiles_.across().tileSize();
    const auto [i, j, r, s] = std::array{counter("i"), counter("j"), counter("r"), counter("s")};
    const Expr filter = counter("filters") * lanes_ + lane_;
    const int64_t blockSize = std::min(channels_, kChannelBlock);
    const Expr channel = counter("channels") * blockSize + counter("c");
    const auto alongRow = [&](const Stmt& body) {
      return repeat("j", width, eachLane(body), LoopKind::Unrolled);
    };
    const auto overBlock = [&](const Stmt& body) {
      return repeat("c", blockSize,
                    makeIf(both(less(channel, channels_), tiles_.hasTap(channel, r, s)), body));
    };
    const Expr sum = element("sums", {i, j, lane_});
    const Expr weight = element("weights", {counter("c"), lane_});
    const Expr stored = placed(tiles_.weight(min(filter, filters_ - 1), channel, r, s), {});
    const Expr term = placed(tiles_.input(i + r, j + s), {{"c", channel}}) * weight;
    const Stmt oneRow = registers(
        "tap", width,
        makeBlock({overBlock(alongRow(addTo(own("tap", j), term))), alongRow(addTo(sum, own("tap", j)))}));
    const Stmt oneTap = shared(
        "weights", {blockSize},
        makeBlock({overBlock(laneByLane(makeStore(weight, stored, stage_))), repeat("i", height, oneRow)}));
    const Stmt wholeSums = makeBlock(
        {repeat("i", height, alongRow(makeStore(sum, zero(), stage_))),
         repeat("channels", ceilDiv(channels_, blockSize),
                repeat("r", tiles_.down().pieceTaps(), repeat("s", tiles_.across().pieceTaps(), oneTap)))});

    const Stage output = tiles_.output(
        [&](const Expr& row, const Expr& column) { return element("sums", {row, column, lane_}); });
    const Substitution point{{"t", counter("t")}, {"i", i}, {"j", j}, {"k", filter}};
    const Scatter& scatter = output.scatter.value();
    const Stmt store =
        makeStore(substitute(output(scatter.indices), point), placed(output.body, point), output.name);
    const Stmt stores =
        makeIf(substitute(scatter.guard, point), laneByLane(makeIf(less(filter, filters_), store)));
    const Stmt storeAll = repeat("i", fixedExtent(output.axes[1].extent),
                                 repeat("j", fixedExtent(output.axes[2].extent), stores));
    return shared("sums", {height, width}, makeBlock({wholeSums, storeAll}));
  }

  const ScheduleState& state_;
  const WinogradUse& use_;
  const std::string& stage_;
  WinogradTiles tiles_;
  int64_t channels_;
  int64_t filters_;
  bool isForGpu_;
  int64_t lanes_;
  Expr lane_;
};

// Changes the last statement, which is the output's loops, inside the buffers of the whole stages.
Stmt mapLast(const Stmt& body, const StmtFunction& change) {
  const bool holdsStages = body->kind == StmtKind::Block ||
                           (body->kind == StmtKind::Allocate && body->scope == MemoryScope::Shared);
  if (!holdsStages || body->body.empty()) {
    return change(body);
  }
  size_t remaining = body->body.size();
  return mapChildren(body,
                     [&](const Stmt& child) { return --remaining == 0 ? mapLast(child, change) : child; });
}

// Where each task finishes a block of tiles, it checks them at once, while their input is in its cache.
Stmt withChecks(const ScheduleState& state, const TileGuard& guard, const Stmt& check,
                const Stmt& outputLoops) {
  const std::string tile = guard.named("t");
  if (state.isForGpu()) {
    return makeBlock({outputLoops, makeLaunch(fixedExtent(guard.tileCount()), guard.lanes(),
                                              makeLet(tile, blockNumber(), check), guard.named("tiles"))});
  }
  const std::string& output = state.kernel().output().name;
  const std::vector<Loop>& loops = state.scheduleOf(output).loops;
  const Loop& blocks = *std::ranges::find(loops, 0, &Loop::axis);
  const bool isParallel = outputLoops->kind == StmtKind::Parallel;
  if (!isParallel || outputLoops->ranges.size() > 1 ||
      outputLoops->ranges[0].variable != output + "." + blocks.name) {
    const LoopRange all = rangeTo(tile, guard.tileCount(), {});
    return makeBlock(
        {outputLoops, isParallel ? makeParallel({all}, check) : makeFor(all, LoopKind::Serial, check)});
  }
  const Expr first = variable(outputLoops->ranges[0].variable) * blocks.step;
  const LoopRange inBlock{guard.named("tile"), 0, blocks.step, min(guard.tileCount() - first, blocks.step)};
  const Stmt checks = makeFor(inBlock, LoopKind::Serial, makeLet(tile, first + guard.counter("tile"), check));
  return makeParallel(outputLoops->ranges, makeBlock({outputLoops->body[0], checks}));
}

}  // namespace

GuardedLoops guardWinograd(const ScheduleState& state, const Stmt& body) {
  // With no channels there is nothing to spread.
  if (!state.winograd() || WinogradTiles(*state.winograd()).channelAxis().extent == 0) {
    return {body};
  }
  const TileGuard guard(state);
  const Stmt check = guard.build();
  GuardedLoops guarded{
      .body = mapLast(body, [&](const Stmt& last) { return withChecks(state, guard, check, last); }),
      .weights = guard.weights()};
  guarded.noteReadsOf(check);
  return guarded;
}

}  // namespace hone
