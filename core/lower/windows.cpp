#include "lower/windows.h"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "expr/polynomial.h"
#include "expr/prove.h"
#include "expr/simplify.h"
#include "expr/traverse.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

// No name in a kernel starts with this, so it marks the variables that run over a window.
constexpr char kOffsetMark = '+';

// An index stays within base + offsets. Unbounded offsets mean that nothing is known.
struct Reach {
  Linear base;
  Interval offsets;
};

bool moves(const Expr& expr) {
  return anyNode(expr, [](const Expr& node) {
    return node->op == Op::Load || (node->op == Op::Var && node->name[0] == kOffsetMark);
  });
}

bool isBounded(Interval interval) {
  return interval.low > -Interval::kUnbounded && interval.high < Interval::kUnbounded;
}

Reach reachOf(const Expr& index, const VariableBounds& bounds);

Reach reachOfAtom(const Expr& atom, const VariableBounds& bounds) {
  if (!moves(atom)) {
    return {{.terms = {{atom, 1}}}, {0, 0}};
  }
  if (const int64_t divisor = atom->op == Op::FloorDiv ? atom[1].asInteger().value_or(0) : 0; divisor > 0) {
    Reach dividend = reachOf(atom[0], bounds);
    if (!dividend.base.terms.empty() && isBounded(dividend.offsets)) {
      dividend.base.constant = dividend.offsets.low;
      return {linearize(floorDiv(toExpr(dividend.base, bounds), divisor), bounds),
              {0, ceilDiv(dividend.offsets.extent() - 1, divisor)}};
    }
  }
  return {{}, boundsOf(atom, bounds)};
}

// The base of the result has no constant, so that bases can be compared.
Reach reachOf(const Expr& index, const VariableBounds& bounds) {
  if (!index->isIndex) {
    return {{}, boundsOf(index, bounds)};
  }
  const Linear linear = linearize(index, bounds);
  Reach reach{{.constant = linear.constant}, {0, 0}};
  for (const Term& term : linear.terms) {
    const Reach atom = reachOfAtom(term.atom, bounds);
    reach.base.add(atom.base, term.coefficient);
    reach.offsets = reach.offsets + atom.offsets * Interval{term.coefficient, term.coefficient};
  }
  const int64_t constant = std::exchange(reach.base.constant, 0);
  reach.offsets = reach.offsets + Interval{constant, constant};
  return reach;
}

Reach unite(const Reach& a, const Reach& b, const VariableBounds& bounds) {
  return {a.base, hull(a.offsets, boundsOf(Linear(b.base).add(a.base, -1), bounds) + b.offsets)};
}

// The least and the greatest value of an index, for windows whose lengths vary. Both are null if unknown.
struct Ends {
  Expr low;
  Expr high;
};

Ends combine(Op lows, Op highs, const Ends& a, const Ends& b) {
  return a.low && b.low ? Ends{binary(lows, a.low, b.low), binary(highs, a.high, b.high)} : Ends{};
}

// `lengths` has each offset's.
Ends endsOf(const Expr& index, const Substitution& lengths, const VariableBounds& bounds);

Ends endsOfAtom(const Expr& atom, const Substitution& lengths, const VariableBounds& bounds) {
  const auto operand = [&](size_t position) { return endsOf(atom[position], lengths, bounds); };
  const auto isScale = [&](size_t position) {
    return !moves(atom[position]) && provesAtMost(0, atom[position], bounds);
  };
  if (!moves(atom)) {
    return {atom, atom};
  }
  const Op op = atom->op;
  if (op == Op::Var) {
    return {0, lengths.at(atom->name) - 1};
  }
  if (op == Op::Min || op == Op::Max || (op == Op::Mul && (isScale(0) || isScale(1))) ||
      (op == Op::FloorDiv && isScale(1))) {
    return combine(op, op, operand(0), operand(1));
  }
  if (op == Op::FloorMod && isScale(1)) {
    return {0, atom[1] - 1};
  }
  const Interval range = boundsOf(atom, bounds);
  return isBounded(range) ? Ends{range.low, range.high} : Ends{};
}

Ends endsOf(const Expr& index, const Substitution& lengths, const VariableBounds& bounds) {
  if (!index->isIndex) {
    return {};
  }
  const Linear linear = linearize(index, bounds);
  Ends sum{linear.constant, linear.constant};
  for (const Term& term : linear.terms) {
    Ends atom = endsOfAtom(term.atom, lengths, bounds);
    if (term.coefficient < 0) {
      std::swap(atom.low, atom.high);
    }
    sum =
        combine(Op::Add, Op::Add, sum, combine(Op::Mul, Op::Mul, atom, {term.coefficient, term.coefficient}));
  }
  return sum;
}

Span fit(const Reach& reach, const Ends& ends, const Span& limit, const VariableBounds& bounds) {
  const int64_t extent = reach.offsets.extent();
  const bool isCut = ends.high && usesVariable(ends.high, kReachVariable);
  const bool hasLength = isBounded(reach.offsets) && extent > 0 && !isCut;
  if (const auto most = limit.extent.asInteger(); most && !isCut && (!hasLength || extent >= *most)) {
    return limit;
  }
  Expr start = limit.start;
  Expr end = limit.start + limit.extent;
  Expr room = limit.room;
  if (hasLength) {
    const Expr first = toExpr(reach.base, bounds) + reach.offsets.low;
    if (provesAtMost(first + extent, end, bounds) || provesAtMost(extent, limit.extent, bounds)) {
      const Expr slid = simplify(min(max(first, start), end - extent), bounds);
      if (provesAtMost(start, slid, bounds) || provesAtMost(extent, limit.extent, bounds)) {
        return fixedSpan(slid, extent);
      }
    }
    start = max(start, first);
    end = min(end, first + extent);
    room = std::min(extent, room.asInteger().value_or(extent));
  }
  if (ends.low && (isCut || !limit.extent.asInteger())) {
    start = max(start, ends.low);
    end = min(end, ends.high + 1);
  }
  const Expr length = simplify(end - start, bounds);
  if (const auto known = length.asInteger()) {
    return fixedSpan(simplify(start, bounds), std::max<int64_t>(*known, 0));
  }
  return {simplify(start, bounds), length, room};
}

}  // namespace

Window wholeWindow(const std::vector<Axis>& axes) {
  Window window;
  for (const Axis& axis : axes) {
    window.push_back({0, axis.extent, axis.extent});
  }
  return window;
}

Window windowNeeded(const Stage& producer, const std::vector<std::pair<const Stage*, Window>>& readers,
                    const Window& limit, VariableBounds& bounds) {
  std::vector<std::optional<Reach>> reaches(limit.size());
  std::vector<std::optional<Ends>> ends(limit.size());
  const bool followsReach = std::ranges::any_of(readers, [](const auto& reader) {
    return std::ranges::any_of(reader.second,
                               [](const Span& span) { return span.extent->name == kReachVariable; });
  });
  for (const auto& [reader, window] : readers) {
    const VariableBounds::Scope scope(bounds);
    const std::vector<Axis> axes = reader->allAxes();
    Substitution positions;
    Substitution lengths;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const std::string offset = kOffsetMark + axes[axis].name;
      lengths[offset] = window[axis].extent;
      bounds.bindRange(offset, 0, boundsOf(lengths[offset], bounds).high < 1 ? 1 : lengths[offset]);
      if (const auto room = window[axis].room.asInteger()) {
        bounds.narrow(offset, {0, std::max<int64_t>(*room, 1) - 1});
      }
      positions[axes[axis].name] = window[axis].start + variable(offset);
    }
    std::vector<std::unordered_set<Expr, ExprHash>> seen(limit.size());
    for (const Expr& load : loadsOf(reader->body)) {
      for (size_t dimension = 0; load->name == producer.name && dimension < limit.size(); ++dimension) {
        if (!seen[dimension].insert(load[dimension]).second) {
          continue;
        }
        const Expr index = substitute(load[dimension], positions);
        const Reach reach = reachOf(index, bounds);
        std::optional<Reach>& known = reaches[dimension];
        known = known ? unite(*known, reach, bounds) : reach;
        if (!limit[dimension].extent.asInteger() || followsReach) {
          const Ends own = endsOf(index, lengths, bounds);
          ends[dimension] = ends[dimension] ? combine(Op::Min, Op::Max, *ends[dimension], own) : own;
        }
      }
    }
  }
  Window needed;
  for (size_t dimension = 0; dimension < limit.size(); ++dimension) {
    needed.push_back(fit(reaches[dimension].value_or(Reach{}), ends[dimension].value_or(Ends{}),
                         limit[dimension], bounds));
  }
  return needed;
}

std::vector<Expr> unfused(const std::vector<Expr>& indices, const Shape& fused, const Shape& shape) {
  std::vector<Expr> result(shape.size());
  Expr rest = flatIndex(indices, fused);
  for (size_t dimension = shape.size(); dimension-- > 0;) {
    result[dimension] = dimension == 0 ? rest : floorMod(rest, shape[dimension]);
    rest = floorDiv(rest, shape[dimension]);
  }
  return result;
}

}  // namespace hone
