#pragma once

#include "import/convert/node_import.h"

namespace hone::onnx_import {

// Where among a node's inputs a tensor of integers and its parameters lie.
struct QuantizedInputs {
  size_t values = 0;
  size_t scale = 0;
  size_t zero = 0;
};

// Their matrix product, summed in integers and given in the type of the scales. A zero point may be absent.
NodeId emitScaledProduct(NodeImport& in, const QuantizedInputs& left, const QuantizedInputs& right);

// `values` are taken from those of `source`, which has one scale and one zero point.
NodeId emitDequantized(NodeImport& in, NodeId values, const QuantizedInputs& source);

}  // namespace hone::onnx_import
