#include "schedule/strassen.h"

#include <algorithm>
#include <array>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "schedule/state.h"

namespace hone {
namespace {

constexpr int kBlocks = 4;
constexpr int kProducts = 7;

// The sign of each block (11, 12, 21, 22) in each product's two operands, and of each product in each block
// of the result.
using Signs = std::array<std::array<int, kBlocks>, kProducts>;
constexpr Signs kDataSigns{
    {{1, 0, 0, 1}, {0, 0, 1, 1}, {1, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 0, 0}, {-1, 0, 1, 0}, {0, 1, 0, -1}}};
constexpr Signs kWeightSigns{
    {{1, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, -1}, {-1, 0, 1, 0}, {0, 0, 0, 1}, {1, 1, 0, 0}, {0, 0, 1, 1}}};
constexpr std::array<std::array<int, kProducts>, kBlocks> kResultSigns{
    {{1, 0, 0, 1, -1, 0, 1}, {0, 0, 1, 0, 1, 0, 0}, {0, 1, 0, 1, 0, 0, 0}, {1, -1, 1, 0, 0, 1, 0}}};

// The sum of terms that row `index` of the table gives. Once the index's loop is unrolled, only that is left.
template <typename Table>
Expr signedSum(const Table& table, const Expr& index, const std::function<Expr(int)>& term) {
  Expr chosen;
  for (int row = std::ssize(table); row-- > 0;) {
    Expr sum;
    for (int sign : {1, -1}) {
      for (int column = 0; column < std::ssize(table.at(row)); ++column) {
        if (table.at(row).at(column) == sign) {
          sum = sum ? binary(sign > 0 ? Op::Add : Op::Sub, sum, term(column)) : term(column);
        }
      }
    }
    chosen = chosen ? select(equal(index, row), sum, chosen) : sum;
  }
  return chosen;
}

bool isEven(const Axis& axis) { return axis.extent.asInteger().value_or(1) % 2 == 0 && axis.extent != 0; }

template <typename Item>
std::vector<Item> joined(std::vector<Item> first, const std::vector<Item>& last) {
  first.insert(first.end(), last.begin(), last.end());
  return first;
}

// The stage's expression at `position`, which has an index for each of its axes, and then of its reduction's.
Expr at(const Stage& stage, const Expr& expr, const std::vector<Expr>& position) {
  Substitution values;
  const std::vector<Axis> axes = stage.allAxes();
  for (size_t axis = 0; axis < position.size(); ++axis) {
    values[axes[axis].name] = position[axis];
  }
  return substitute(expr, values);
}

}  // namespace

std::optional<StrassenStages> matchStrassen(const Kernel& kernel, const Stage& stage) {
  const Expr& body = stage.body;
  if (stage.reducer != Reducer::Sum || stage.axes.size() < 2 || stage.reduceAxes.size() != 1 ||
      body->type != DType::Float32 || body->op != Op::Mul || body[0]->op != Op::Load ||
      body[1]->op != Op::Load || !isEven(stage.axes.back()) || !isEven(stage.reduceAxes[0]) || stage.update ||
      kernel.output().update || kernel.output().scatter) {
    return std::nullopt;
  }
  const bool isOutput = &stage == &kernel.output();
  const std::set<std::string> precomputed = compileTimeTensors(kernel);
  const auto picksWeights = [&](const Axis& axis) { return usesVariable(body[1], axis.name); };
  if ((!isOutput && !feedsOutputElementwise(kernel, stage)) || precomputed.contains(body[0]->name) ||
      !precomputed.contains(body[1]->name) || loadsOf(body).size() != 2 ||
      usesVariable(body[0], stage.axes.back().name) ||
      std::any_of(stage.axes.begin(), stage.axes.end() - 1, picksWeights)) {
    return std::nullopt;
  }
  const auto named = [&](const char* part) { return kernel.freshName(stage.name + "_" + part); };
  return StrassenStages{named("weights"), named("sums"), isOutput ? named("product") : stage.name};
}

// The blocks of rows are the even and the odd ones, so that a pair needs no other rows, however many there
// are.
Kernel rewriteAsStrassen(const Kernel& kernel, const Stage& stage, const StrassenStages& names) {
  std::vector<Axis> batch;
  for (const Axis& axis : std::span(stage.axes).first(stage.axes.size() - 2)) {
    batch.push_back({"b" + std::to_string(batch.size()), axis.extent});
  }
  const std::vector<Expr> b = indicesOf(batch);
  const Expr& rows = stage.axes[batch.size()].extent;
  const Axis products{"p", kProducts};
  const Axis pairs{"t", simplify(floorDiv(rows + 1, 2))};
  const Axis depth{"k", floorDiv(stage.reduceAxes[0].extent, 2)};
  const Axis columns{"j", floorDiv(stage.axes.back().extent, 2)};
  const auto [p, t, k, j, row, half] = std::array{products.index(), pairs.index(),   depth.index(),
                                                  columns.index(),  variable("row"), variable("half")};

  const Stage weights{names.weights, {products, depth, columns}, signedSum(kWeightSigns, p, [&](int block) {
                        const Expr column = j + columns.extent * (block % 2);
                        return at(stage, stage.body[1],
                                  joined(b, {0, column, k + depth.extent * (block / 2)}));
                      })};
  // An odd last row is paired with itself.
  const Stage sums{names.sums, joined(batch, {products, pairs, depth}),
                   signedSum(kDataSigns, p, [&](int block) {
                     const Expr source = min(t * 2 + block / 2, rows - 1);
                     return at(stage, stage.body[0], joined(b, {source, 0, k + depth.extent * (block % 2)}));
                   })};
  const Stage product{names.product,
                      joined(batch, {products, pairs, columns}),
                      sums(joined(b, {p, t, k})) * weights({p, k, j}),
                      Reducer::Sum,
                      {depth}};
  const Expr result =
      signedSum(kResultSigns, row * 2 + half, [&](int which) { return product(joined(b, {which, t, j})); });

  const Stage& old = kernel.output();
  const std::vector<Expr> position = joined(b, {t * 2 + row, half * columns.extent + j});
  const Expr tail = old.name == stage.name ? result
                                           : replaceLoads(at(old, old.body, position), stage.name,
                                                          [&](const Expr&) { return result; });
  const Stage output{.name = old.name,
                     .axes = joined(batch, {pairs, {"row", 2}, {"half", 2}, columns}),
                     .body = tail,
                     .scatter = Scatter{old.type().shape, position, less(t * 2 + row, rows)}};

  Kernel rewritten = kernel;
  std::erase_if(rewritten.stages, [&](const Stage& s) { return s.name == stage.name || s.name == old.name; });
  rewritten.stages.insert(rewritten.stages.end(), {weights, sums, product, output});
  return rewritten;
}

}  // namespace hone
