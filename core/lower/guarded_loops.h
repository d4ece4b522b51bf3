#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "loops/loops.h"

namespace hone {

// A buffer that is computed once from the weights, as the output of `kernel`.
struct GuardWeight {
  std::string buffer;
  Kernel kernel;
};

// A schedule's loops, with what guards have added to them.
struct GuardedLoops {
  Stmt body;
  std::set<std::string> tensorsRead;  // By the guards, which may need more of them than the schedule does.
  std::vector<GuardWeight> weights;

  void noteReadsOf(const Stmt& guard);
};

}  // namespace hone
