#include "lower/cpu/reach.h"

#include "expr/traverse.h"

namespace hone {

Stmt withReach(const MaskedTerms& terms, const Window& rows, VariableBounds& bounds,
               const std::function<Stmt()>& buildBody) {
  const Stage& maximum = *terms.kernel.findStage(terms.maximum);
  const std::string& stage = terms.reach->name;
  const Expr longest = load(stage + ".longest", DType::Int32, {});
  Substitution point;
  std::vector<LoopRange> loops;
  for (size_t axis = 0; axis < maximum.axes.size(); ++axis) {
    const std::string& name = maximum.axes[axis].name;
    point[name] = rows[axis].start;
    if (usesVariable(terms.reach, name) && rows[axis].extent != 1) {
      loops.push_back(rangeTo(longest->name + "." + name, rows[axis].extent, bounds));
      point[name] = point[name] + variable(loops.back().variable);
    }
  }
  Stmt search = makeStore(longest, max(longest, substitute(terms.reach, point)), stage);
  for (; !loops.empty(); loops.pop_back()) {
    search = makeFor(loops.back(), LoopKind::Serial, search);
  }

  const Expr& keys = maximum.reduceAxes[0].extent;
  const VariableBounds::Scope scope(bounds);
  bounds.bind(kReachVariable, {0, boundsOf(keys, bounds).high});
  bounds.assumeAtMost(variable(kReachVariable), keys);
  const Stmt body = makeLet(kReachVariable, min(cast(DType::Int64, longest), keys), buildBody());
  return makeAllocate(longest->name, {DType::Int32, {}}, MemoryScope::Stack,
                      makeBlock({makeStore(longest, constant(DType::Int32, 0.0), stage), search, body}));
}

}  // namespace hone
