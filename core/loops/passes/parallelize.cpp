#include "loops/passes.h"
#include "loops/traverse.h"

namespace hone {
namespace {

Stmt parallelize(const Stmt& statement) {
  if (statement->kind != StmtKind::Parallel) {
    return mapChildren(statement, parallelize);
  }
  const Expr task = variable("$task");
  Stmt body = statement->body[0];
  int64_t tasks = 1;
  for (auto range = statement->ranges.rbegin(); range != statement->ranges.rend(); ++range) {
    body = makeLet(range->variable, floorMod(floorDiv(task, tasks), range->extent()) + range->begin, body);
    tasks *= range->extent();
  }
  return makeParallel({{task->name, 0, tasks}}, body);
}

}  // namespace

LoopProgram parallelizeLoops(const LoopProgram& program, const Target& /*target*/) {
  return {program.buffers, parallelize(program.body)};
}

}  // namespace hone
