#pragma once

#include <string>

#include "expr/expr.h"

namespace hone {

// How tightly an infix operator binds, from 1; 0 for an operation that is written another way.
int precedenceOf(Op op);

std::string toText(const Expr& expr);
std::string toText(const Shape& shape);  // "[1, 3, 224, 224]"

}  // namespace hone
