#include "lower/guarded_loops.h"

#include "loops/traverse.h"

namespace hone {

void GuardedLoops::noteReadsOf(const Stmt& guard) {
  forEachStatement(guard, [&](const Stmt& statement) {
    for (const Expr& read : statement->value ? loadsOf(statement->value) : std::vector<Expr>()) {
      tensorsRead.insert(read->name);
    }
  });
}

}  // namespace hone
