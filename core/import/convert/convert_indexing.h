#pragma once

#include <string_view>

#include "import/convert/converter.h"

// Steps of the converters that index, select and sample.
namespace hone::onnx_import {

// Gather on the node's first two inputs, along a normalised axis, wherever its indices come from.
NodeId emitCheckedGather(NodeImport& in, int64_t axis);
NodeId emitCheckedGather(NodeImport& in, NodeId data, NodeId indices, int64_t axis);

// MaxPool's second output. `pooled` is its first.
NodeId emitMaxPoolIndices(NodeImport& in, NodeId pooled, int64_t storageOrder);

// Each index must lie from `low` to before `high`: now if they are known, and else at run time. Several
// limits are for the entries along the last dimension. `role` names one index in the message.
void requireIndices(NodeImport& in, NodeId indices, const Shape& low, const Shape& high,
                    std::string_view role);

Shape negated(Shape extents);
// The checked indices of GatherElements or ScatterElements.
NodeId elementIndices(NodeImport& in, int64_t axis);

// The input at `position`, which must be i32 or i64.
NodeId indexInput(NodeImport& in, size_t position, std::string_view role);
// The input at `position`, which must have `rank` dimensions.
NodeId inputOfRank(NodeImport& in, size_t position, int rank, std::string_view role);
// The input at `position`, which must hold one value, without dimensions.
NodeId scalarInput(NodeImport& in, size_t position, std::string_view role);

// A call of `routine` (runtime/routines/).
Node routineNode(const NodeImport& in, std::string routine, std::vector<NodeId> inputs, TensorType type);
// Adds that, or its result if the inputs are known.
NodeId emitRoutine(NodeImport& in, std::string routine, std::vector<NodeId> inputs, TensorType type);
NodeId emitIntegers(NodeImport& in, const Integers& values);

std::vector<Converter> scatterConverters();

}  // namespace hone::onnx_import
