#pragma once

#include "kernel/kernel.h"

namespace hone {

// What countFlops gives, at any size: a formula in which $N is the Nth of symbolsOf(kernel).
Expr flopsFormulaOf(const Kernel& kernel);

}  // namespace hone
