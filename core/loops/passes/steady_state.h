#pragma once

#include "loops/loops.h"

namespace hone {

// Where a loop's range or the tests in its stores depend on symbols, the points at which the tests change are
// not constants. This is the condition, on the variables outside `body`, under which they all have their
// usual answer: the one away from the borders. It is `true` if there are no such tests.
Expr steadyStateOf(const LoopRange& range, const Stmt& body, VariableBounds& bounds);

}  // namespace hone
