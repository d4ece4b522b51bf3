#pragma once

#include <functional>

#include "expr/traverse.h"
#include "loops/loops.h"

namespace hone {

using StmtFunction = std::function<Stmt(const Stmt&)>;

// `statement` with `function` applied to each child; the same node if none changed.
Stmt mapChildren(const Stmt& statement, const StmtFunction& function);
// Likewise, while `bounds` hold what is known inside that child.
Stmt mapChildren(const Stmt& statement, VariableBounds& bounds, const StmtFunction& function);

// What holds everywhere in a program with these buffers: no dimension is negative.
VariableBounds boundsAround(const std::vector<Buffer>& buffers);

// `statement` with `function` applied to its own value, indices and limits, but not to its children's.
Stmt mapExprs(const Stmt& statement, const std::function<Expr(const Expr&)>& function);

// Replaces variables in the statement and in all that it holds.
Stmt substituteIn(const Stmt& statement, const Substitution& values);

bool isSerialLoop(const Stmt& statement);

// Calls `visit` on each statement, parents first.
void forEachStatement(const Stmt& statement, const std::function<void(const Stmt&)>& visit);

// About how many operations the statement becomes once it is unrolled and vectorised.
int64_t codeSize(const Stmt& statement);

}  // namespace hone
