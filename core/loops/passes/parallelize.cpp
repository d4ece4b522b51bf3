#include "expr/simplify.h"
#include "loops/passes.h"
#include "loops/traverse.h"

namespace hone {
namespace {

Stmt parallelize(const Stmt& statement) {
  if (statement->kind != StmtKind::Parallel) {
    return mapChildren(statement, parallelize);
  }
  const Expr task = variable("@task");
  Stmt body = statement->body[0];
  Expr tasks = 1;
  for (auto range = statement->ranges.rbegin(); range != statement->ranges.rend(); ++range) {
    const Expr extent = simplify(max(range->actualEnd() - range->begin, 0));
    body = makeLet(range->variable, floorMod(floorDiv(task, tasks), extent) + range->begin, body);
    tasks = tasks * extent;
  }
  return makeParallel({rangeTo(task->name, tasks, {})}, body);
}

}  // namespace

LoopProgram parallelizeLoops(const LoopProgram& program, const Target& /*target*/) {
  return program.withBody(parallelize(program.body));
}

}  // namespace hone
