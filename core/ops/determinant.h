#pragma once

#include "ops/operator.h"

namespace hone {

// Of each matrix in the last two dimensions, by Gaussian elimination with partial pivoting.
Operand defineDeterminant(const Call& call);

}  // namespace hone
