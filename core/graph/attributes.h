#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace hone {

using Integers = std::vector<int64_t>;

// The importer spells out every default, so a missing attribute is an InternalError.
int64_t integerOf(const Attributes& attributes, const std::string& name);
double realOf(const Attributes& attributes, const std::string& name);
const std::string& textOf(const Attributes& attributes, const std::string& name);
const Integers& integersOf(const Attributes& attributes, const std::string& name);

// A list of sizes or offsets is stored as Integers while all are constants, and as a Shape otherwise.
Attribute dimensionsAttribute(const Shape& dimensions);
Shape dimensionsOf(const Attributes& attributes, const std::string& name);

// Whether its shape or an attribute holds a symbol, so that even constant inputs do not give its value.
bool dependsOnSymbols(const Node& node);

// An element as an attribute, and back. Integers stay integers, so no digit of an i64 is lost. An element
// that depends on symbols is a Shape of one expression.
Attribute elementAttribute(const Tensor& tensor, int64_t index = 0);
Expr elementOf(const Attributes& attributes, const std::string& name, DType type);

}  // namespace hone
