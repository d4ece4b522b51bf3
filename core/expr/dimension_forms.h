#pragma once

#include <optional>

#include "expr/linear.h"

// The two halves of canonical(), which call one another. Private to expr/.
namespace hone::dimension_forms {

Linear formOf(const Expr& integer);  // Of an expression of symbols, as an i64.
// Arithmetic on such forms. It throws UserError where a product has too many terms.
Linear combine(Op op, const Linear& a, const Linear& b);

// A float expression rounded toward zero, if exact arithmetic on integers gives the same.
std::optional<Linear> truncatedFloat(const Expr& expr);

}  // namespace hone::dimension_forms
