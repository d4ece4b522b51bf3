#include "schedule/lowering/windows.h"

#include <optional>
#include <unordered_set>

#include "expr/linear.h"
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

Reach reachOf(const Expr& index, const VariableBounds& bounds);

Reach reachOfAtom(const Expr& atom, const VariableBounds& bounds) {
  if (!moves(atom)) {
    return {{.terms = {{atom, 1}}}, {0, 0}};
  }
  if (const int64_t divisor = atom->op == Op::FloorDiv ? atom[1].asInteger().value_or(0) : 0; divisor > 0) {
    Reach dividend = reachOf(atom[0], bounds);
    if (!dividend.base.terms.empty() && dividend.offsets != Interval{}) {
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

Span fit(const Reach& reach, const Span& limit, const VariableBounds& bounds) {
  const int64_t extent = reach.offsets.extent();
  if (extent >= limit.extent || extent <= 0) {
    return limit;
  }
  const Expr start = toExpr(reach.base, bounds) + reach.offsets.low;
  return {simplify(min(max(start, limit.start), limit.start + (limit.extent - extent)), bounds), extent};
}

}  // namespace

Window wholeWindow(const std::vector<Axis>& axes) {
  Window window;
  for (const Axis& axis : axes) {
    window.push_back({0, fixedExtent(axis.extent)});
  }
  return window;
}

Window windowNeeded(const Stage& producer, const std::vector<std::pair<const Stage*, Window>>& readers,
                    const Window& limit, VariableBounds& bounds) {
  std::vector<std::optional<Reach>> reaches(limit.size());
  for (const auto& [reader, window] : readers) {
    const VariableBounds::Scope scope(bounds);
    const std::vector<Axis> axes = reader->allAxes();
    Substitution positions;
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const std::string offset = kOffsetMark + axes[axis].name;
      bounds.bind(offset, {0, std::max<int64_t>(window[axis].extent, 1) - 1});
      positions[axes[axis].name] = window[axis].start + variable(offset);
    }
    std::vector<std::unordered_set<Expr, ExprHash>> seen(limit.size());
    for (const Expr& load : loadsOf(reader->body)) {
      for (size_t dimension = 0; load->name == producer.name && dimension < limit.size(); ++dimension) {
        if (!seen[dimension].insert(load[dimension]).second) {
          continue;
        }
        const Reach reach = reachOf(substitute(load[dimension], positions), bounds);
        std::optional<Reach>& known = reaches[dimension];
        known = known ? unite(*known, reach, bounds) : reach;
      }
    }
  }
  Window needed;
  for (size_t dimension = 0; dimension < limit.size(); ++dimension) {
    needed.push_back(fit(reaches[dimension].value_or(Reach{}), limit[dimension], bounds));
  }
  return needed;
}

}  // namespace hone
