#pragma once

#include "import/convert/converter.h"

namespace hone::onnx_import {

// A LayerNormalization or an RMSNormalization, as `op` says. If the node has a second or third output, the
// mean that was subtracted and the inverse of the deviation follow the result.
Results emitNormalization(NodeImport& in, std::string_view op, const std::vector<NodeId>& operands,
                          int64_t axis, double epsilon);

}  // namespace hone::onnx_import
