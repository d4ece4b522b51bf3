#include "loops/passes.h"
#include "loops/traverse.h"

namespace hone {
namespace {

Stmt unroll(const Stmt& statement, VariableBounds& bounds) {
  if (statement->kind != StmtKind::For || statement->loopKind != LoopKind::Unrolled) {
    return mapChildren(statement, bounds, [&](const Stmt& child) { return unroll(child, bounds); });
  }
  const LoopRange& range = statement->ranges[0];
  std::vector<Stmt> copies;
  for (int64_t value = range.begin; value < range.end; ++value) {
    const VariableBounds::Scope scope(bounds);
    bounds.bind(range.variable, {value, value});
    copies.push_back(unroll(simplify(statement->body[0], bounds), bounds));
  }
  return makeBlock(std::move(copies));
}

}  // namespace

LoopProgram unrollLoops(const LoopProgram& program, const Target& /*target*/) {
  VariableBounds bounds;
  return program.withBody(unroll(program.body, bounds));
}

}  // namespace hone
