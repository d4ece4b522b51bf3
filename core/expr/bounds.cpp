#include "expr/bounds.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kUnbounded = Interval::kUnbounded;

// An interval with an end out of range says nothing: the true end may lie anywhere past it.
Interval checked(__int128 low, __int128 high) {
  if (low <= -kUnbounded || high >= kUnbounded) {
    return {};
  }
  return {static_cast<int64_t>(low), static_cast<int64_t>(high)};
}

bool isBounded(Interval interval) { return interval.low > -kUnbounded && interval.high < kUnbounded; }

Interval negated(Interval interval) { return {-interval.high, -interval.low}; }

Interval divisionBounds(Op op, Interval dividend, Interval divisor) {
  const bool floors = op == Op::FloorDiv || op == Op::FloorMod || dividend.low >= 0;
  if (!divisor.isPoint() || divisor.low <= 0 || !floors) {
    return {};
  }
  if (op == Op::FloorMod || op == Op::Rem) {
    return {0, divisor.low - 1};
  }
  return isBounded(dividend)
             ? Interval{floorDiv(dividend.low, divisor.low), floorDiv(dividend.high, divisor.low)}
             : Interval{};
}

}  // namespace

Interval operator+(Interval a, Interval b) {
  return isBounded(a) && isBounded(b) ? checked(a.low + b.low, a.high + b.high) : Interval{};
}

Interval operator*(Interval a, Interval b) {
  const auto [low, high] = std::minmax({__int128{a.low} * b.low, __int128{a.low} * b.high,
                                        __int128{a.high} * b.low, __int128{a.high} * b.high});
  return checked(low, high);
}

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

void VariableBounds::bind(std::string name, Interval interval) {
  entries_.push_back({std::move(name), interval, static_cast<int>(entries_.size()) + 1});
}

void VariableBounds::narrow(const std::string& name, Interval interval) {
  const Interval known = of(name);
  entries_.push_back(
      {name, {std::max(known.low, interval.low), std::min(known.high, interval.high)}, depthOf(name)});
}

void VariableBounds::assume(const Expr& condition, bool outcome) {
  if (condition->op == (outcome ? Op::And : Op::Or)) {
    assume(condition[0], outcome);
    assume(condition[1], outcome);
  }
  if (condition->op != Op::Lt && condition->op != Op::Le) {
    return;
  }
  // The fact is: lesser + gap <= greater.
  const Expr& lesser = condition[outcome ? 0 : 1];
  const Expr& greater = condition[outcome ? 1 : 0];
  const int64_t gap = (condition->op == Op::Lt) == outcome ? 1 : 0;
  if (!lesser->isIndex || !greater->isIndex) {
    return;
  }
  if (const auto limit = greater.asInteger(); limit && lesser->op == Op::Var) {
    narrow(lesser->name, {.high = *limit - gap});
  }
  if (const auto limit = lesser.asInteger(); limit && greater->op == Op::Var) {
    narrow(greater->name, {.low = *limit + gap});
  }
}

const VariableBounds::Entry* VariableBounds::find(const std::string& name) const {
  const auto found =
      std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& e) { return e.name == name; });
  return found == entries_.rend() ? nullptr : &*found;
}

Interval VariableBounds::of(const std::string& name) const {
  const Entry* entry = find(name);
  return entry != nullptr ? entry->interval : Interval{};
}

int VariableBounds::depthOf(const std::string& name) const {
  const Entry* entry = find(name);
  return entry != nullptr ? entry->depth : 0;
}

Interval boundsOf(const Expr& expr, const VariableBounds& bounds) {
  const auto operand = [&](size_t position) { return boundsOf(expr[position], bounds); };
  switch (expr->op) {
    case Op::Const:
      return checked(expr->value.integer, expr->value.integer);
    case Op::Var:
      return bounds.of(expr->name);
    case Op::Add:
      return operand(0) + operand(1);
    case Op::Sub:
      return operand(0) + negated(operand(1));
    case Op::Neg:
      return operand(0) * Interval{-1, -1};
    case Op::Mul:
      return operand(0) * operand(1);
    case Op::Div:
    case Op::Rem:
    case Op::FloorDiv:
    case Op::FloorMod:
      return divisionBounds(expr->op, operand(0), operand(1));
    case Op::Min:
    case Op::Max: {
      const Interval a = operand(0);
      const Interval b = operand(1);
      return expr->op == Op::Min ? Interval{std::min(a.low, b.low), std::min(a.high, b.high)}
                                 : Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    }
    case Op::Select:
      return hull(operand(1), operand(2));
    default:
      return {};
  }
}

}  // namespace hone
