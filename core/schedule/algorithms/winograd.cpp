#include "schedule/algorithms/winograd.h"

#include <algorithm>
#include <array>

#include "expr/linear.h"
#include "expr/simplify.h"
#include "schedule/algorithms/winograd_tiles.h"
#include "schedule/state.h"

namespace hone {
namespace {

constexpr int kPoolSize = WinogradCandidate::kPoolSize;

bool poolsPairsOf(const Stage& pool, const Stage& source) {
  if (pool.axes.size() != 4 || pool.reduceAxes.size() != 2 || pool.reduceAxes[0].extent != kPoolSize ||
      pool.reduceAxes[1].extent != kPoolSize) {
    return false;
  }
  const std::vector<Expr> at = indicesOf(pool.allAxes());  // n, y, x, c, r, s
  const VariableBounds bounds = axisBounds(pool);
  const Expr tap =
      simplify(source({at[0], at[1] * kPoolSize + at[4], at[2] * kPoolSize + at[5], at[3]}), bounds);
  return std::ranges::all_of(loadsOf(pool.body), [&](const Expr& read) {
    return read->name != source.name || simplify(read, bounds) == tap;
  });
}

}  // namespace

std::optional<WinogradCandidate> matchWinograd(const Kernel& kernel, const Stage& stage) {
  const Expr& body = stage.body;
  const size_t rank = stage.reduceAxes.size() + 1;
  if (stage.reducer != Reducer::Sum || rank < 3 || rank > 5 || stage.axes.size() != rank ||
      body->type != DType::Float32 || body->op != Op::Mul || body[0]->op != Op::Load ||
      body[0]->args.size() != rank ||
      !std::ranges::all_of(body[0]->args, [](const Expr& i) { return i->isIndex; }) ||
      body[1]->op != Op::Load || stage.update || kernel.output().update ||
      std::ranges::any_of(stage.axes, [](const Axis& axis) { return axis.extent == 0; }) ||
      std::ranges::any_of(stage.reduceAxes, [](const Axis& axis) { return !axis.extent.asInteger(); })) {
    return std::nullopt;
  }
  const VariableBounds bounds = axisBounds(stage);
  WinogradCandidate found{stage.name, body[0]->name, body[1]->name};
  const Expr channel = stage.reduceAxes.back().index();
  std::vector<Expr> dataAt{stage.axes[0].index()};
  std::vector<Expr> weightAt{stage.axes.back().index(), channel};
  for (size_t d = 1; d + 1 < rank; ++d) {
    const Axis& tap = stage.reduceAxes[d - 1];
    const auto stepOf = [&](const Axis& axis) {
      return std::max<int64_t>(linearize(body[0][d], bounds).strideOf(axis.name).value_or(1), 1);
    };
    const FilterSide side{fixedExtent(tap.extent), stepOf(stage.axes[d]), stepOf(tap)};
    if (side.taps == 0 || (side.stride > 1 && side.dilation > 1)) {
      return std::nullopt;
    }
    found.sides.push_back(side);
    dataAt.push_back(stage.axes[d].index() * side.stride + tap.index() * side.dilation);
    weightAt.push_back(tap.index());
  }
  dataAt.push_back(channel);
  const Expr direct =
      load(found.data, DType::Float32, dataAt) * load(found.weights, DType::Float32, weightAt);
  if (std::ranges::none_of(found.sides, &FilterSide::overlaps)) {
    return std::nullopt;
  }

  const bool mayPool = std::ranges::all_of(
      found.sides, [](const FilterSide& side) { return side.overlaps() && side.dilation == 1; });
  const Stage* last = &stage;
  if (const auto readers = kernel.readersOf(stage.name);
      readers.size() == 1 && mayPool && rank == 4 && poolsPairsOf(*readers[0], stage)) {
    last = readers[0];
    found.pool = last->name;
  }
  const bool feedsOutput = last == &kernel.output() || feedsOutputElementwise(kernel, *last);
  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  if (!feedsOutput || simplify(body, bounds) != simplify(direct, bounds) ||
      !precomputed.contains(found.weights) || precomputed.contains(found.data)) {
    return std::nullopt;
  }
  return found;
}

WinogradStages winogradStageNames(const Kernel& kernel, const WinogradCandidate& convolution) {
  const auto named = [&](const char* part) { return kernel.freshName(convolution.stage + "_" + part); };
  const bool isOutput = convolution.stage == kernel.output().name;
  return {named("weights"), named("rows"), named("tiles"), isOutput ? named("product") : convolution.stage,
          named("columns")};
}

Kernel rewriteAsWinograd(const WinogradUse& use) {
  const WinogradCandidate& convolution = use.convolution;
  const WinogradStages names = winogradStageNames(use.direct, convolution);
  const WinogradTiles tiling(use);
  const WinogradTransform down = tiling.down().transform();
  const WinogradTransform across = tiling.across().transform();
  const Axis tAxis = tiling.tileAxis();
  const Axis aAxis{"a", down.points()};
  const Axis bAxis{"b", across.points()};
  const Axis cAxis = tiling.channelAxis();
  const Axis kAxis = tiling.filterAxis();
  const auto [t, a, b, c, k, i, j] = std::array{variable("t"), variable("a"), variable("b"), variable("c"),
                                                variable("k"), variable("i"), variable("j")};

  Stage weights{names.weights, {aAxis, bAxis, cAxis, kAxis}};
  for (int r = 0; r < tiling.down().pieceTaps(); ++r) {
    for (int s = 0; s < tiling.across().pieceTaps(); ++s) {
      const Expr term = down.weightFactor(a, r) * across.weightFactor(b, s) * tiling.weight(k, c, r, s);
      weights.body = weights.body ? weights.body + term : term;
    }
  }
  const Stage rows{names.rows, {tAxis, aAxis, {"j", across.points()}, cAxis}, down.input(a, [&](int row) {
                     return tiling.input(row, j);
                   })};
  const Stage tiles{names.tiles, {tAxis, aAxis, bAxis, cAxis}, across.input(b, [&](int column) {
                      return rows({t, a, column, c});
                    })};
  const Stage product{.name = names.product,
                      .axes = {tAxis, aAxis, bAxis, kAxis},
                      .body = tiles({t, a, b, c}) * weights({a, b, c, k}),
                      .reducer = Reducer::Sum,
                      .reduceAxes = {cAxis},
                      .precision = tiling.precision()};
  const Stage columns{names.columns,
                      {tAxis, {"i", tiling.down().tileSize()}, bAxis, kAxis},
                      down.output(i, [&](int row) { return product({t, row, b, k}); })};
  const Stage output = tiling.output([&](const Expr& row, const Expr& column) {
    return across.output(column, [&](int point) { return columns({t, row, point, k}); });
  });

  Kernel rewritten = use.direct;
  std::erase_if(rewritten.stages, [&](const Stage& s) {
    return s.name == convolution.stage || s.name == convolution.pool || s.name == output.name;
  });
  rewritten.stages.insert(rewritten.stages.end(), {weights, rows, tiles, product, columns, output});
  return rewritten;
}

}  // namespace hone
