#include "schedule/winograd.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "expr/linear.h"
#include "expr/simplify.h"
#include "expr/traverse.h"
#include "schedule/state.h"

namespace hone {
namespace {

constexpr int kTaps = 3;
constexpr int kPoolSize = 2;
// Cook-Toom interpolation points, with infinity as the last. Opposite pairs let rows share their sums.
constexpr std::array kPoints{0.0, 1.0, -1.0, 2.0, -2.0, 0.5, -0.5};

using Row = std::vector<double>;
using Operand = std::function<Expr(int position)>;

// The coefficients of the product of (x - p) over the first `count` points, but for the one at `skipped`.
Row vanishingPolynomial(int count, int skipped) {
  Row coefficients{1};
  for (int point = 0; point < count; ++point) {
    if (point != skipped) {
      coefficients.insert(coefficients.begin(), 0);
      for (size_t power = 0; power + 1 < coefficients.size(); ++power) {
        coefficients[power] -= kPoints.at(point) * coefficients[power + 1];
      }
    }
  }
  return coefficients;
}

// A sum with no zero terms and no multiplications by one.
Expr plusScaled(const Expr& sum, double scale, const Expr& term) {
  if (scale == 0 || !term) {
    return sum;
  }
  const double factor = sum ? std::abs(scale) : scale;
  const Expr scaled = factor == 1 ? term : term * constant(DType::Float32, factor);
  if (!sum) {
    return scaled;
  }
  return scale > 0 ? sum + scaled : sum - scaled;
}

// Picks `alternative(index)`. Once the index's loop is unrolled, only that one is left.
Expr choose(const Expr& index, int count, const Operand& alternative) {
  Expr chosen = alternative(count - 1);
  for (int position = count - 2; position >= 0; --position) {
    chosen = select(equal(index, position), alternative(position), chosen);
  }
  return chosen;
}

Expr inputTransform(int size, const Expr& index, const Operand& input) {
  return choose(index, size, [&](int point) {
    // The rows of p and -p differ only in the sign of every other term, so both use the same two halves.
    const Row row = vanishingPolynomial(size - 1, point);
    Expr sum;
    for (int top : {std::ssize(row) - 1, std::ssize(row) - 2}) {
      Expr half;
      for (int power = top; power >= 0 && row[top] != 0; power -= 2) {
        half = plusScaled(half, row[power] / row[top], input(power));
      }
      sum = plusScaled(sum, row[top], half);
    }
    return sum;
  });
}

Expr outputTransform(int size, const Expr& index, const Operand& product) {
  const int outputs = size - kTaps + 1;
  return choose(index, outputs, [&](int power) {
    Expr sum = power == 0 ? product(0) : Expr();
    for (int point = 1; point + 1 < size; point += 2) {
      const Expr pair = plusScaled(product(point), power % 2 == 0 ? 1 : -1, product(point + 1));
      sum = plusScaled(sum, std::pow(kPoints.at(point), power), pair);
    }
    return power + 1 == outputs ? sum + product(size - 1) : sum;
  });
}

Expr weightFactor(int size, const Expr& index, int tap) {
  return choose(index, size, [&](int point) {
    if (point + 1 == size) {
      return constant(DType::Float32, tap + 1 == kTaps ? 1.0 : 0.0);
    }
    double divisor = 1;
    for (int other = 0; other + 1 < size; ++other) {
      divisor *= other == point ? 1 : kPoints.at(point) - kPoints.at(other);
    }
    return constant(DType::Float32, std::pow(kPoints.at(point), tap) / divisor);
  });
}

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

// The tiles along one side of the result. Under a dilation d, d tiles interleave and each is an ordinary one.
struct TiledSide {
  Expr extent;
  int64_t tileSize = 0;
  int64_t dilation = 1;

  Expr tiles() const { return floorDiv(extent + (tileSize * dilation - 1), tileSize * dilation) * dilation; }
  Expr position(const Expr& tile, const Expr& within) const {
    return dilation == 1
               ? tile * tileSize + within
               : (floorDiv(tile, dilation) * tileSize + within) * dilation + floorMod(tile, dilation);
  }
  // The last tiles may overhang the input.
  Expr readsInside(const Expr& tile, const Expr& within) const {
    return less(position(tile, within), extent + (kTaps - 1) * dilation);
  }
};

// `stage`'s body at `position`, with `value` for each element of `source`.
Expr bodyAt(const Stage& stage, const std::vector<Expr>& position, const std::string& source,
            const Expr& value) {
  Substitution moved;
  for (size_t axis = 0; const Axis& own : stage.allAxes()) {
    moved[own.name] = position[axis++];
  }
  return replaceLoads(substitute(stage.body, moved), source, [&](const Expr&) { return value; });
}

}  // namespace

std::optional<WinogradCandidate> matchWinograd(const Kernel& kernel, const Stage& stage) {
  const Expr& body = stage.body;
  if (stage.reducer != Reducer::Sum || stage.axes.size() != 4 || stage.reduceAxes.size() != 3 ||
      stage.reduceAxes[0].extent != kTaps || stage.reduceAxes[1].extent != kTaps ||
      body->type != DType::Float32 || body->op != Op::Mul || body[0]->op != Op::Load ||
      body[0]->args.size() != 4 || !body[0][1]->isIndex || !body[0][2]->isIndex || body[1]->op != Op::Load ||
      stage.update || kernel.output().update ||
      std::ranges::any_of(stage.axes, [](const Axis& axis) { return axis.extent == 0; })) {
    return std::nullopt;
  }
  const VariableBounds bounds = axisBounds(stage);
  WinogradCandidate found{stage.name, body[0]->name, body[1]->name};
  for (size_t side = 0; side < 2; ++side) {
    const auto stride = linearize(body[0][side + 1], bounds).strideOf(stage.reduceAxes[side].name);
    found.dilations.at(side) = std::max<int64_t>(stride.value_or(1), 1);
  }
  const auto [down, across] = found.dilations;
  const std::vector<Expr> at = indicesOf(stage.allAxes());  // n, y, x, k, r, s, c
  const Expr direct =
      load(found.data, DType::Float32, {at[0], at[1] + at[4] * down, at[2] + at[5] * across, at[6]}) *
      load(found.weights, DType::Float32, {at[3], at[6], at[4], at[5]});

  const Stage* last = &stage;
  if (const auto readers = kernel.readersOf(stage.name);
      readers.size() == 1 && down * across == 1 && poolsPairsOf(*readers[0], stage)) {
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

Kernel rewriteAsWinograd(const Kernel& kernel, const WinogradCandidate& convolution, int tileSize) {
  const WinogradStages names = winogradStageNames(kernel, convolution);
  const Stage& direct = *kernel.findStage(convolution.stage);
  const int size = tileSize + kTaps - 1;
  const TiledSide down{direct.axes[1].extent, tileSize, convolution.dilations[0]};
  const TiledSide across{direct.axes[2].extent, tileSize, convolution.dilations[1]};
  const Axis tAxis{"t", direct.axes[0].extent * (down.tiles() * across.tiles())};
  const Axis aAxis{"a", size};
  const Axis bAxis{"b", size};
  const Axis cAxis{"c", direct.reduceAxes[2].extent};
  const Axis kAxis{"k", direct.axes[3].extent};
  const auto [t, a, b, c, k, i, j] = std::array{variable("t"), variable("a"), variable("b"), variable("c"),
                                                variable("k"), variable("i"), variable("j")};
  const Expr image = floorDiv(t, down.tiles() * across.tiles());
  const Expr tileRow = floorMod(floorDiv(t, across.tiles()), down.tiles());
  const Expr tileColumn = floorMod(t, across.tiles());

  Stage weights{names.weights, {aAxis, bAxis, cAxis, kAxis}};
  for (int r = 0; r < kTaps; ++r) {
    for (int s = 0; s < kTaps; ++s) {
      const Expr tap = load(convolution.weights, DType::Float32, {k, c, r, s});
      weights.body = plusScaled(weights.body, 1, weightFactor(size, a, r) * weightFactor(size, b, s) * tap);
    }
  }
  const Stage rows{
      names.rows, {tAxis, aAxis, {"j", size}, cAxis}, inputTransform(size, a, [&](int row) {
        const Expr element = load(convolution.data, DType::Float32,
                                  {image, down.position(tileRow, row), across.position(tileColumn, j), c});
        return select(both(down.readsInside(tileRow, row), across.readsInside(tileColumn, j)), element, 0);
      })};
  const Stage tiles{names.tiles, {tAxis, aAxis, bAxis, cAxis}, inputTransform(size, b, [&](int column) {
                      return rows({t, a, column, c});
                    })};
  const Stage product{names.product,
                      {tAxis, aAxis, bAxis, kAxis},
                      tiles({t, a, b, c}) * weights({a, b, c, k}),
                      Reducer::Sum,
                      {cAxis}};
  const Stage columns{names.columns,
                      {tAxis, {"i", tileSize}, bAxis, kAxis},
                      outputTransform(size, i, [&](int row) { return product({t, row, b, k}); })};
  const auto resultAt = [&](const Expr& row, const Expr& column) {
    return outputTransform(size, column, [&](int point) { return columns({t, row, point, k}); });
  };

  // Every tile size is even, so each window of a pool lies within one tile.
  const Stage* pool = kernel.findStage(convolution.pool);
  const Stage& old = kernel.output();
  const int64_t side = pool != nullptr ? tileSize / kPoolSize : tileSize;
  const std::vector<Expr> position{image, TiledSide{{}, side, down.dilation}.position(tileRow, i),
                                   TiledSide{{}, side, across.dilation}.position(tileColumn, j), k};
  Expr result = pool != nullptr ? Expr() : resultAt(i, j);
  for (int tap = 0; pool != nullptr && tap < kPoolSize * kPoolSize; ++tap) {
    const int r = tap / kPoolSize;
    const int s = tap % kPoolSize;
    const Expr term = bodyAt(*pool, {position[0], position[1], position[2], k, r, s}, direct.name,
                             resultAt(i * kPoolSize + r, j * kPoolSize + s));
    result = result ? binary(combinerOf(pool->reducer), result, term) : term;
  }
  const std::string& last = pool != nullptr ? pool->name : direct.name;
  const Expr inside = both(less(position[1], old.axes[1].extent), less(position[2], old.axes[2].extent));
  const Stage output{.name = old.name,
                     .axes = {tAxis, {"i", side}, {"j", side}, kAxis},
                     .body = old.name == last ? result : bodyAt(old, position, last, result),
                     .scatter = Scatter{old.type().shape, position, inside}};

  Kernel rewritten = kernel;
  std::erase_if(rewritten.stages, [&](const Stage& s) {
    return s.name == direct.name || s.name == last || s.name == old.name;
  });
  rewritten.stages.insert(rewritten.stages.end(), {weights, rows, tiles, product, columns, output});
  return rewritten;
}

}  // namespace hone
