#include "expr/bounds.h"

#include <algorithm>

#include "expr/linear.h"
#include "expr/symbol.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kUnbounded = Interval::kUnbounded;

Interval saturated(__int128 low, __int128 high) {
  return {static_cast<int64_t>(std::clamp<__int128>(low, -kUnbounded, kUnbounded - 1)),
          static_cast<int64_t>(std::clamp<__int128>(high, 1 - kUnbounded, kUnbounded))};
}

bool isBounded(Interval interval) { return interval.low > -kUnbounded && interval.high < kUnbounded; }

Interval negated(Interval interval) { return {-interval.high, -interval.low}; }

Interval divisionBounds(Op op, Interval dividend, Interval divisor) {
  const bool floors = op == Op::FloorDiv || op == Op::FloorMod || dividend.low >= 0;
  if (op == Op::Div && divisor.isPoint() && divisor.low > 0) {
    return {dividend.low == -kUnbounded ? -kUnbounded : dividend.low / divisor.low,
            dividend.high == kUnbounded ? kUnbounded : dividend.high / divisor.low};
  }
  if (divisor.low < 0 || !floors) {
    return {};
  }
  if (op == Op::FloorMod || op == Op::Rem) {
    return {0, divisor.high == kUnbounded ? kUnbounded : std::max<int64_t>(divisor.high - 1, 0)};
  }
  if (!divisor.isPoint() || divisor.low == 0) {
    return hull(dividend, {0, 0});
  }
  return {dividend.low == -kUnbounded ? -kUnbounded : floorDiv(dividend.low, divisor.low),
          dividend.high == kUnbounded ? kUnbounded : floorDiv(dividend.high, divisor.low)};
}

}  // namespace

Interval operator+(Interval a, Interval b) {
  return saturated(std::min(a.low, b.low) <= -kUnbounded ? -kUnbounded : a.low + b.low,
                   std::max(a.high, b.high) >= kUnbounded ? kUnbounded : a.high + b.high);
}

Interval operator*(Interval a, Interval b) {
  const auto [low, high] = std::minmax({__int128{a.low} * b.low, __int128{a.low} * b.high,
                                        __int128{a.high} * b.low, __int128{a.high} * b.high});
  return saturated(low, high);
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

void VariableBounds::bindRange(const std::string& name, const Expr& begin, const Expr& end) {
  const Interval first = boundsOf(begin, *this);
  const Interval last = boundsOf(end, *this) + Interval{-1, -1};
  bind(name, {first.low, last.high});
  if (!first.isPoint()) {
    assumeAtMost(begin, variable(name));
  }
  if (!last.isPoint()) {
    assumeAtMost(variable(name) + 1, end);
    // The range is not empty, which says something of its ends.
    assumeAtMost(begin + 1, end);
  }
}

void VariableBounds::assumeAtMost(const Expr& lesser, const Expr& greater) {
  if (!lesser->isIndex || !greater->isIndex) {
    return;
  }
  Linear fact = linearize(greater - lesser, *this);
  if (boundsOf(fact, *this).low < 0) {
    facts_.push_back(std::make_shared<const Linear>(std::move(fact)));
  }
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
  } else if (const auto least = lesser.asInteger(); least && greater->op == Op::Var) {
    narrow(greater->name, {.low = *least + gap});
  } else if (!facts_.empty() || hasSymbols(condition)) {
    assumeAtMost(lesser + gap, greater);
  }
}

const VariableBounds::Entry* VariableBounds::find(const std::string& name) const {
  const auto found =
      std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& e) { return e.name == name; });
  return found == entries_.rend() ? nullptr : &*found;
}

Interval VariableBounds::of(const std::string& name) const {
  const Entry* entry = find(name);
  return entry != nullptr ? entry->interval : isSymbolName(name) ? Interval{.low = 0} : Interval{};
}

int VariableBounds::depthOf(const std::string& name) const {
  const Entry* entry = find(name);
  return entry != nullptr ? entry->depth : 0;
}

Interval boundsOf(const Expr& expr, const VariableBounds& bounds) {
  const auto operand = [&](size_t position) { return boundsOf(expr[position], bounds); };
  // Arithmetic on data may wrap around, and then one end says nothing without the other.
  const auto wrapped = [&](Interval range) { return expr->isIndex || isBounded(range) ? range : Interval{}; };
  switch (expr->op) {
    case Op::Const:
      return saturated(expr->value.integer, expr->value.integer);
    case Op::Var:
      return bounds.of(expr->name);
    case Op::Add:
      return wrapped(operand(0) + operand(1));
    case Op::Sub:
      return wrapped(operand(0) + negated(operand(1)));
    case Op::Neg:
      return wrapped(negated(operand(0)));
    case Op::Mul:
      return wrapped(operand(0) * operand(1));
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
