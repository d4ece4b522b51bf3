#pragma once

#include <span>
#include <string_view>

#include "expr/symbol.h"

// Algebra on dimensions: expressions of symbols, each of which lies between 0 and kMaxDimension.
namespace hone {

constexpr int64_t kMaxDimension = (int64_t{1} << 31) - 1;

// The normal form (linear.h) of an i64 or bool expression, so that `==` tells whether two dimensions are the
// same; what the symbols' range decides is folded. The result is index arithmetic wherever it can be:
// choices, i32 and the floats that stay exact all become i64. Throws UserError if it overflows.
Expr canonical(const Expr& expr);
Shape canonical(Shape shape);

// Whether the condition can be shown to hold for all values of its symbols.
bool isProvable(const Expr& condition);

// These give canonical results.
Expr countOf(std::span<const Expr> dimensions);
Expr divideUp(const Expr& dividend, const Expr& divisor);

// Whether a dimension is the constant 0.
bool hasNoElements(const Shape& shape);

// For what cannot be left to run time. Throws UserError, naming `role`, unless the dimension is a constant.
int64_t constantExtent(const Expr& dimension, std::string_view role);
std::vector<int64_t> constantExtents(const Shape& shape, std::string_view role);

}  // namespace hone
