#pragma once

#include "graph/graph.h"

namespace hone {

// A call of a kernel whose symbols are the graph's. The kernel gets symbols of its own, numbered from 0, so
// that kernels which differ only in whose sizes they use are equal.
KernelCall callWithOwnSymbols(Kernel kernel);

}  // namespace hone
