#pragma once

#include "import/convert/node_import.h"

namespace hone::onnx_import {

// A Conv of an input, a weight and perhaps a bias, with the attributes of the node that `in` reads.
NodeId emitConvolution(NodeImport& in, const std::vector<NodeId>& operands);

}  // namespace hone::onnx_import
