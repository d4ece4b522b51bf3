#include "expr/simplify.h"

#include "loops/passes.h"
#include "loops/traverse.h"

namespace hone {

Stmt simplify(const Stmt& statement, VariableBounds& bounds) {
  const Stmt simplified = mapExprs(statement, [&](const Expr& expr) { return simplify(expr, bounds); });
  if (statement->kind == StmtKind::If &&
      (simplified == statement->body[0] || simplified == statement->body[1])) {
    return simplify(simplified, bounds);
  }
  const auto simplifyChild = [&](const Stmt& child) { return simplify(child, bounds); };
  Stmt result = mapChildren(simplified, bounds, simplifyChild);
  if (result->ranges.empty() || statement->ranges.empty()) {
    return result;
  }
  // The variable of a loop that runs once has just been replaced by its one value.
  std::vector<LoopRange> ranges = result->ranges;
  if (std::erase_if(ranges, [](const LoopRange& range) { return range.extent() == 1; }) == 0) {
    return result;
  }
  return ranges.empty() ? result->body[0] : makeParallel(std::move(ranges), result->body[0]);
}

LoopProgram simplifyLoops(const LoopProgram& program, const Target& /*target*/) {
  VariableBounds bounds;
  return {program.buffers, simplify(program.body, bounds)};
}

}  // namespace hone
