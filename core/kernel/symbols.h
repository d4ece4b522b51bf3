#pragma once

#include <functional>
#include <vector>

#include "expr/symbol.h"
#include "kernel/kernel.h"

namespace hone {

// The kernel with `replace` applied to each of its extents and expressions.
Kernel mapExpressions(Kernel kernel, const std::function<Expr(const Expr&)>& replace);

// In order of first use, the parameters' shapes first.
std::vector<Expr> symbolsOf(const Kernel& kernel);

SymbolValues estimatesOf(const Kernel& kernel);
// The same kernel, to be scheduled for other sizes. A symbol that `estimates` lacks keeps its own.
Kernel withEstimates(Kernel kernel, const SymbolValues& estimates);

// The same stages and axes at one shape. A symbol that `values` lacks takes its estimate.
Kernel bindSymbols(Kernel kernel, const SymbolValues& values = {});

}  // namespace hone
