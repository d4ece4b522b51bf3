#pragma once

#include <span>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

// The reference: stages as written, one element at a time (some tens of nanoseconds an operation), with
// sums kept in double precision. `arguments` follow the parameters. A load out of bounds is a UserError.
// The kernel's symbols must have been bound.
Tensor evaluate(const Kernel& kernel, std::span<const Tensor> arguments);

// Only the output elements at the flat indices `points`, as a vector, at the cost of what those depend on.
Tensor evaluateAt(const Kernel& kernel, std::span<const Tensor> arguments, std::span<const int64_t> points);

}  // namespace hone
