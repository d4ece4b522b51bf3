#pragma once

#include "import/convert/converter.h"

// Steps that converters share when they write one operator as several.
namespace hone::onnx_import {

// A float of 16 bits is only declared here, and neither of these rounds to it: see ops/half_precision.h.
NodeId emitScalar(NodeImport& in, DType type, double value);
NodeId emitCast(NodeImport& in, NodeId value, DType type);  // Adds nothing if it has that type.
NodeId emitRoundedToHalf(NodeImport& in, NodeId value, DType type);
// The first input's type is the one that an operator computes in.
NodeId inputLikeFirst(NodeImport& in, size_t position);
// Adds the input at `position` to `value`, if the node has that input.
NodeId emitPlusInput(NodeImport& in, NodeId value, size_t position);
// An operand that broadcasts to `shape`, with each of its open dimensions, which may be 1, made as long as
// that.
NodeId emitStretched(NodeImport& in, NodeId value, const Shape& shape);
NodeId emitTranspose(NodeImport& in, NodeId value, const Integers& order);  // Adds nothing if none moves.
NodeId emitPositions(NodeImport& in, const Expr& count);                    // 0, 1 and so on, as i64.
// The rows of a table, whose indices never count from its end. `role` names one index in the message.
NodeId emitRows(NodeImport& in, NodeId table, NodeId indices, std::string_view role);
// With `count` more dimensions of 1, so that it broadcasts along earlier axes.
NodeId emitWithTrailingOnes(NodeImport& in, NodeId value, int64_t count);
NodeId emitReduction(NodeImport& in, std::string_view op, NodeId value, Integers axes, bool keepsDimensions);
Integers axesFrom(int64_t first, int64_t rank);

}  // namespace hone::onnx_import
