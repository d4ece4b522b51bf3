#include "cost/lstm/reach.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace hone {
namespace {

void collectLoads(const Expr& expr, std::unordered_set<Expr, ExprHash>& seen, std::vector<Expr>& loads) {
  if (expr->isIndex || !seen.insert(expr).second) {
    return;
  }
  if (expr->op == Op::Load) {
    loads.push_back(expr);
  }
  for (const Expr& operand : expr->args) {
    collectLoads(operand, seen, loads);
  }
}

}  // namespace

Reach::Index Reach::indexOf(const Expr& expr, const std::vector<Axis>& axes) {
  if (const auto value = expr.asInteger()) {
    return {{}, static_cast<double>(*value), static_cast<double>(*value)};
  }
  if (const auto axis = std::ranges::find(axes, expr->name, &Axis::name);
      expr->op == Op::Var && axis != axes.end()) {
    return {{{static_cast<size_t>(axis - axes.begin()), 1, INFINITY}}};
  }
  const auto factor = static_cast<double>(isBinary(expr->op) ? expr[1].asInteger().value_or(0) : 0);
  if (factor != 0 && (expr->op == Op::Mul || expr->op == Op::FloorDiv || expr->op == Op::FloorMod)) {
    Index index = indexOf(expr[0], axes);
    const double scale = expr->op == Op::Mul        ? std::abs(factor)
                         : expr->op == Op::FloorDiv ? 1 / std::abs(factor)
                                                    : 1;
    for (Term& term : index.terms) {
      term.slope *= scale;
      term.limit = expr->op == Op::FloorMod ? std::min(term.limit, std::abs(factor) - 1) : term.limit * scale;
    }
    index.low = index.high = index.low * scale;
    return index;
  }
  // Whatever else it is, it follows its operands.
  Index sum;
  for (const Expr& operand : expr->args) {
    const Index part = indexOf(operand, axes);
    sum.terms.insert(sum.terms.end(), part.terms.begin(), part.terms.end());
    const bool isSubtracted = expr->op == Op::Sub && &operand != expr->args.data();
    sum.low += isSubtracted ? -part.low : expr->op == Op::Add || expr->op == Op::Sub ? part.low : 0;
  }
  sum.high = sum.low;
  return sum;
}

void Reach::add(const std::vector<Expr>& indices, const std::vector<Axis>& axes) {
  for (size_t dimension = 0; dimension < indices.size(); ++dimension) {
    Index added = indexOf(indices[dimension], axes);
    Index& known = dimensions_[dimension];
    if (places_ > 0) {
      added.low = std::min(added.low, known.low);
      added.high = std::max(added.high, known.high);
      added.terms = added.terms.size() > known.terms.size() ? added.terms : known.terms;
    }
    known = std::move(added);
  }
  ++places_;
}

std::vector<Reach> Reach::of(const Stage& stage) {
  const std::vector<Axis> axes = stage.allAxes();
  const std::vector<Expr> stored = stage.scatter ? stage.scatter->indices : indicesOf(stage.axes);
  std::vector<Reach> reaches{{stage.name.substr(0, stage.name.find('.')), stored.size()}};
  reaches[0].add(stored, axes);

  std::unordered_set<Expr, ExprHash> seen;
  std::vector<Expr> loads;
  collectLoads(stage.body, seen, loads);
  for (const Expr& read : loads) {
    const auto known = std::ranges::find(reaches.begin() + 1, reaches.end(), read->name, &Reach::tensor);
    (known != reaches.end() ? *known : reaches.emplace_back(read->name, read->args.size()))
        .add(read->args, axes);
  }
  return reaches;
}

double Reach::span(size_t dimension, std::span<const double> axisExtents) const {
  const Index& index = dimensions_[dimension];
  double span = 1 + index.high - index.low;
  for (const Term& term : index.terms) {
    span += std::min(std::floor(term.slope * (axisExtents[term.axis] - 1)), term.limit);
  }
  return std::max(span, 1.0);
}

double Reach::move(size_t dimension, size_t axis, double step) const {
  double move = 0;
  for (const Term& term : dimensions_[dimension].terms) {
    move += term.axis == axis && term.slope * step <= term.limit ? std::floor(term.slope * step) : 0;
  }
  return move;
}

}  // namespace hone
