#pragma once

#include "ops/operator.h"

namespace hone {

// Gives one element from the operands' elements `x`.
using Formula = Expr (*)(const std::vector<Expr>& x, const Call& call);

// An operator whose operands broadcast together. Unless `domain` is Any, they must have one type.
Operator elementWise(std::string_view name, size_t inputs, Domain domain, Formula formula,
                     Traits traits = {});

}  // namespace hone
