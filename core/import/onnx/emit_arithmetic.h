#pragma once

#include "import/onnx/converter.h"

// Steps that converters share when they write one operator as several.
namespace hone::onnx_import {

NodeId emitScalar(NodeImport& in, DType type, double value);
NodeId emitCast(NodeImport& in, NodeId value, DType type);  // Adds nothing if it has that type.
NodeId emitWidened(NodeImport& in, NodeId value);  // float16 as float32, and any other type as it is.
// The same for an operand that must have the first input's type, which widening would hide.
NodeId emitWidenedLikeFirst(NodeImport& in, NodeId value);
// With `count` more dimensions of 1, so that it broadcasts along earlier axes.
NodeId emitWithTrailingOnes(NodeImport& in, NodeId value, int64_t count);
NodeId emitReduction(NodeImport& in, std::string_view op, NodeId value, Integers axes, bool keepsDimensions);
Integers axesFrom(int64_t first, int64_t rank);

}  // namespace hone::onnx_import
