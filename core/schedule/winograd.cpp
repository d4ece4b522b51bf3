#include "schedule/winograd.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "schedule/state.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int kTaps = 3;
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

}  // namespace

int64_t WinogradCandidate::tileCount(int64_t tileSize) const {
  return batch * ceilDiv(height, tileSize) * ceilDiv(width, tileSize);
}

std::optional<WinogradCandidate> matchWinograd(const Kernel& kernel, const Stage& stage) {
  const Expr& body = stage.body;
  if (stage.reducer != Reducer::Sum || stage.axes.size() != 4 || stage.reduceAxes.size() != 3 ||
      stage.reduceAxes[0].extent != kTaps || stage.reduceAxes[1].extent != kTaps ||
      body->type != DType::Float32 || body->op != Op::Mul || body[0]->op != Op::Load ||
      body[1]->op != Op::Load || stage.type().elementCount() == 0) {
    return std::nullopt;
  }
  const std::vector<Expr> at = indicesOf(stage.allAxes());  // n, y, x, k, r, s, c
  const Expr direct = load(body[0]->name, DType::Float32, {at[0], at[1] + at[4], at[2] + at[5], at[6]}) *
                      load(body[1]->name, DType::Float32, {at[3], at[6], at[4], at[5]});
  const VariableBounds bounds = axisBounds(stage);
  const bool feedsOutput = &stage == &kernel.output() || feedsOutputElementwise(kernel, stage);
  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  if (!feedsOutput || simplify(body, bounds) != simplify(direct, bounds) ||
      !precomputed.contains(body[1]->name) || precomputed.contains(body[0]->name)) {
    return std::nullopt;
  }
  const std::vector<int64_t> extents = stage.type().extents();
  return WinogradCandidate{stage.name,
                           body[0]->name,
                           body[1]->name,
                           extents[0],
                           extents[1],
                           extents[2],
                           fixedExtent(stage.reduceAxes[2].extent),
                           extents[3]};
}

WinogradStages winogradStageNames(const Kernel& kernel, const WinogradCandidate& convolution) {
  const auto named = [&](const char* part) { return kernel.freshName(convolution.stage + "_" + part); };
  const bool isOutput = convolution.stage == kernel.output().name;
  return {named("weights"), named("rows"), named("tiles"), isOutput ? named("product") : convolution.stage,
          named("columns")};
}

Kernel rewriteAsWinograd(const Kernel& kernel, const WinogradCandidate& convolution, int tileSize) {
  const WinogradStages names = winogradStageNames(kernel, convolution);
  const int size = tileSize + kTaps - 1;
  const Axis tAxis{"t", convolution.tileCount(tileSize)};
  const Axis aAxis{"a", size};
  const Axis bAxis{"b", size};
  const Axis cAxis{"c", convolution.inputChannels};
  const Axis kAxis{"k", convolution.outputChannels};
  const auto [t, a, b, c, k, i, j] = std::array{variable("t"), variable("a"), variable("b"), variable("c"),
                                                variable("k"), variable("i"), variable("j")};
  const int64_t tilesDown = ceilDiv(convolution.height, tileSize);
  const int64_t tilesAcross = ceilDiv(convolution.width, tileSize);
  const Expr image = floorDiv(t, tilesDown * tilesAcross);
  const Expr top = floorMod(floorDiv(t, tilesAcross), tilesDown) * tileSize;
  const Expr left = floorMod(t, tilesAcross) * tileSize;

  Stage weights{names.weights, {aAxis, bAxis, cAxis, kAxis}};
  for (int r = 0; r < kTaps; ++r) {
    for (int s = 0; s < kTaps; ++s) {
      const Expr tap = load(convolution.weights, DType::Float32, {k, c, r, s});
      weights.body = plusScaled(weights.body, 1, weightFactor(size, a, r) * weightFactor(size, b, s) * tap);
    }
  }
  const Stage rows{names.rows, {tAxis, aAxis, {"j", size}, cAxis}, inputTransform(size, a, [&](int row) {
                     // The last tiles may overhang the input.
                     const Expr inside = both(less(top + row, convolution.height + kTaps - 1),
                                              less(left + j, convolution.width + kTaps - 1));
                     return select(
                         inside, load(convolution.data, DType::Float32, {image, top + row, left + j, c}), 0);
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
  const Expr result = outputTransform(size, j, [&](int column) { return columns({t, i, column, k}); });

  const Stage& old = kernel.output();
  const std::vector<Expr> position{image, top + i, left + j, k};
  Substitution moved;
  for (size_t axis = 0; axis < position.size(); ++axis) {
    moved[old.axes[axis].name] = position[axis];
  }
  const Expr epilogue =
      old.name == convolution.stage ? result : transform(substitute(old.body, moved), [&](const Expr& node) {
        return node->op == Op::Load && node->name == convolution.stage ? result : node;
      });
  const Expr inside = both(less(position[1], convolution.height), less(position[2], convolution.width));
  const Stage output{.name = old.name,
                     .axes = {tAxis, {"i", tileSize}, {"j", tileSize}, kAxis},
                     .body = epilogue,
                     .scatter = Scatter{old.type().shape, position, inside}};

  Kernel rewritten = kernel;
  std::erase_if(rewritten.stages,
                [&](const Stage& s) { return s.name == convolution.stage || s.name == old.name; });
  rewritten.stages.insert(rewritten.stages.end(), {weights, rows, tiles, product, columns, output});
  return rewritten;
}

}  // namespace hone
