#include "expr/simplify.h"

#include <algorithm>

#include "loops/passes.h"
#include "loops/traverse.h"

namespace hone {

namespace {

// Tightens the bounds on the ends that are known only at run time. Null if a range is empty.
Stmt withKnownEnds(const Stmt& loop, const VariableBounds& bounds) {
  if (std::ranges::none_of(loop->ranges, [](const LoopRange& range) { return bool(range.limit); })) {
    return loop;
  }
  StmtNode node = *loop;
  for (LoopRange& range : node.ranges) {
    const LoopRange known = rangeTo(range.variable, range.actualEnd(), bounds);
    range.end = std::min(range.end, known.end);
    range.limit = known.limit;
    if (range.extent() <= 0) {
      return nullptr;
    }
  }
  return std::make_shared<const StmtNode>(std::move(node));
}

}  // namespace

Stmt simplify(const Stmt& statement, VariableBounds& bounds) {
  Stmt simplified = mapExprs(statement, [&](const Expr& expr) { return simplify(expr, bounds); });
  if (statement->kind == StmtKind::If &&
      (simplified == statement->body[0] || simplified == statement->body[1])) {
    return simplify(simplified, bounds);
  }
  if (simplified = withKnownEnds(simplified, bounds); simplified == nullptr) {
    return makeBlock({});
  }
  const auto simplifyChild = [&](const Stmt& child) { return simplify(child, bounds); };
  Stmt result = mapChildren(simplified, bounds, simplifyChild);
  if (result->ranges.empty() || statement->ranges.empty() || result->kind == StmtKind::Launch) {
    return result;
  }
  // The variable of a loop that runs once has just been replaced by its one value.
  std::vector<LoopRange> ranges = result->ranges;
  if (std::erase_if(ranges, [](const LoopRange& range) { return range.extent() == 1 && !range.limit; }) ==
      0) {
    return result;
  }
  return ranges.empty() ? result->body[0] : makeParallel(std::move(ranges), result->body[0]);
}

LoopProgram simplifyLoops(const LoopProgram& program, const Target& /*target*/) {
  VariableBounds bounds = boundsAround(program.buffers);
  return program.withBody(simplify(program.body, bounds));
}

}  // namespace hone
