#pragma once

#include <string_view>

#include "graph/graph.h"

// A file's float16 and bfloat16 are types of storage: their operators compute in float32, and hand on what
// they compute. The importer checks types as the file has them, and then makes the graph say so
// (keep_float32.h).
namespace hone {

// A file's own Cast to the type "half", given as the type "to". While a graph is being imported, no other
// node rounds to 16 bits.
inline constexpr std::string_view kRoundToHalfOp = "RoundToHalf";

// These give float32 in place of those two, and leave every other type as it is.
DType widened(DType type);
Node widened(Node node);  // Its results, but not its subgraphs or a Constant's value.

// Of a Cast that the importer adds, as opposed to one in the file, or of a Rescale that widens weights.
Attributes implicitCastTo(DType type);
bool isImplicitWidening(const Node& node);

}  // namespace hone
